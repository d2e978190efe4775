package shop

import org.apache.spark.sql.{Row, SparkSession}
import org.apache.spark.sql.functions._

object Kinds {
  val abandoned = "cart"
}

/** Each way to run a query, on a product that would never end. */
object Actions {
  def takeEach(spark: SparkSession): Unit = {
    import spark.implicits._
    val ids = spark.table("orders").select($"order_id")
    val emails = spark.table("customers").select($"email")
    ids.crossJoin(emails).count() // fires: cartesian-product
    ids.crossJoin(emails).collectAsList() // fires: cartesian-product driver-collect
    ids.crossJoin(emails).sort($"email").tail(1) // fires: cartesian-product
    ids.crossJoin(emails).toLocalIterator().forEachRemaining(_ => ()) // fires: cartesian-product
    ids.crossJoin(emails).foreach((_: Row) => sys.exit(9)) // fires: cartesian-product
    ids.crossJoin(emails).foreachPartition((_: Iterator[Row]) => sys.exit(9)) // fires: cartesian-product
    ids.crossJoin(emails).map(_.getLong(0)).reduce(_ + _) // fires: cartesian-product
    ids.crossJoin(emails).rdd.count() // fires: cartesian-product
    ids.rdd.filter(_.getLong(0) < 0).collect()
    for (id <- ids.rdd.map(_.getLong(0)).collect()) { // fires: driver-collect
      ids.crossJoin(emails).repartition(ids.rdd.getNumPartitions).count() // fires: cartesian-product
    }
    assert(ids.rdd.first().getLong(0) == 1 && emails.rdd.map(_.getString(0).toInt).isEmpty())
    ids.crossJoin(emails).describe().show() // fires: cartesian-product
    val Array(_, _) = ids.crossJoin(emails).stat.approxQuantile("order_id", Array(0.2, 0.8), 0.1) // fires: cartesian-product
    ids.crossJoin(emails).groupBy().pivot("email").count() // fires: cartesian-product
    ids.crossJoin(emails).localCheckpoint() // fires: cartesian-product
    ids.crossJoin(emails).write.jdbc("jdbc:absent:shop", "t", new java.util.Properties) // fires: cartesian-product
    ids.crossJoin(emails).writeTo("lake.shop.made").using("iceberg").create() // fires: cartesian-product
    ids.crossJoin(emails).write.insertInto("lake.shop.made") // fires: cartesian-product
    val stream = spark.readStream.table("events").select($"ip")
    val wide = stream.join(broadcast(spark.table("customers")), $"ip" === $"customer_id") // fires: oversized-broadcast streaming-broadcast
    wide.writeStream.format("kafka").option("topic", "named").start().processAllAvailable()
  }
}
