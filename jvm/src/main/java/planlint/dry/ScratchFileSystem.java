package planlint.dry;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.spark.SparkEnv;
import org.apache.spark.SparkFiles;

/**
 * Stands in for HDFS and the clouds' stores, for a job that clears its output or leaves a marker
 * through Hadoop's API. It keeps what the job writes in the scratch folder. At the start it has
 * only the files of {@code --files}, each in every folder, for a job that keeps its settings in the
 * store.
 */
public final class ScratchFileSystem extends RawLocalFileSystem {
  static final String[] SCHEMES = {
    "hdfs", "viewfs", "s3", "s3a", "s3n", "gs", "abfs", "abfss", "wasb", "wasbs", "dbfs"
  };
  static final String FOLDER = "planlint.scratch";

  private URI uri;

  @Override
  public void initialize(URI name, Configuration conf) throws IOException {
    super.initialize(name, conf);
    uri = new Path(name.getScheme(), name.getAuthority(), "/").toUri();
    Files.createDirectories(pathToFile(new Path("/")).toPath());
  }

  @Override
  public URI getUri() {
    return uri == null ? super.getUri() : uri; // The base class asks before it is initialized.
  }

  @Override
  public File pathToFile(Path path) {
    File shipped = shipped(path.getName());
    return shipped.isFile()
        ? shipped
        : new File(getConf().get(FOLDER), uri.getAuthority() + "/" + path.toUri().getPath());
  }

  /** Whether a file of {@code --files} stands in for the one at this path. */
  static boolean has(String path) {
    return Arrays.asList(SCHEMES).contains(path.split(":")[0])
        && shipped(new File(path).getName()).isFile();
  }

  private static File shipped(String name) {
    return new File(SparkEnv.get() == null ? "" : SparkFiles.get(name));
  }

  /** The base class would give the scratch folder's path. */
  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    FileStatus local = super.getFileStatus(path);
    return new FileStatus(
        local.getLen(),
        local.isDirectory(),
        1,
        local.getBlockSize(),
        local.getModificationTime(),
        makeQualified(path));
  }

  @Override
  public void setPermission(Path path, FsPermission permission) {}
}
