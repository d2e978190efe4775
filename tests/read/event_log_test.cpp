#include <algorithm>
#include <random>

#include "read/limits.h"
#include "read/logs.h"

namespace planlint::logs {
namespace {

const Input& shop_log() {
  static const Input input = read_input("fixtures/logs/shop/eventlog.zstd");
  return input;
}

const Plan& execution(const Input& input, const std::string& description) {
  const auto found = std::find_if(input.plans.rbegin(), input.plans.rend(), [&](const Plan& plan) {
    return before(before(after(plan.name, ": "), ","), " (") == description;
  });
  REQUIRE(found != input.plans.rend());
  return *found;
}

void check_product(const Input& input) {
  CHECK(input.errors.empty());
  REQUIRE(input.plans.size() == 1);
  CHECK(counts_of(input.plans[0], Op::Join) == Counts{100'000});
  CHECK(counts_of(input.plans[0], Op::Scan) == Counts{1000, 100});
}

/// The log up to the end of the first line that holds `marker`.
std::string up_to(const std::string& log, std::string_view marker) {
  return log.substr(0, log.find('\n', log.find(marker)) + 1);
}

}  // namespace

TEST_CASE("an event log reads the same in every codec, and as editors save it") {
  for (const char* suffix : {"", ".zstd", ".lz4", ".snappy", ".lzf", ".gz"}) {
    CAPTURE(suffix);
    check_product(read_bytes(bytes_of(std::string("product/eventlog") + suffix)));
  }
  const std::string log = bytes_of("product/eventlog");
  check_product(read_bytes("\xEF\xBB\xBF" + replace_all(log, "\n", "\r\n\r\n")));
  check_product(read_bytes(trim(log)));
  check_product(read_bytes(replace_all(replace_all(log, "\":", "\": "), ",\"", ", \"")));
  std::string utf16 = "\xFF\xFE";
  for (const char c : log) utf16 += {c, '\0'};
  check_product(read_bytes(utf16));
}

TEST_CASE("an event log and the REST answer give each operator its true rows") {
  const Input rest = read_input("fixtures/logs/shop/rest.json.gz");
  for (const Input* input : {&shop_log(), &rest}) {
    CHECK(input->errors.empty());
    const auto check = [&](const std::string& query, const Counts& joins, const Counts& scans) {
      CAPTURE(query);
      CAPTURE(input->plans[0].file);
      CHECK(counts_of(execution(*input, query), Op::Join) == joins);
      CHECK(counts_of(execution(*input, query), Op::Scan) == scans);
    };
    check("key-join", {20'000}, {20'000, 500});
    check("sorted", {100}, {1000, 100});       // Sampled, then read.
    check("full-outer", {1127}, {1000, 100});  // The streamed side is read twice.
    check("limit", {kUnmeasured}, {kUnmeasured, 500});
    check("loose-limit", {100}, {1000, 100});
    check("no-match", {0}, {1000, 100});
    for (const std::string mode : {"", "static-"}) {
      check(mode + "reuse", {500, 20'000}, {20'000, 500});
      check(mode + "subquery", {100}, {20'000, 1000, 100});
      check(mode + "pruned-by-join", {2000}, {2000, 250});
    }
  }
  CHECK(counts_of(execution(shop_log(), "two-products"), Op::Join) == Counts{700'000, 100'000});
  CHECK(counts_of(execution(shop_log(), "two-products"), Op::Scan) == Counts{1000, 100, 20});

  // The REST answer gives zero for what a filled cache did not run again.
  CHECK(counts_of(execution(rest, "cache"), Op::Join).front() == 20'000);
  CHECK(std::ranges::count(counts_of(execution(rest, "cache"), Op::Join), 0) == 0);

  // The REST answer does not say how many partitions inflated these.
  CHECK(counts_of(execution(rest, "product"), Op::Scan) == Counts{kUnmeasured, kUnmeasured});
}

TEST_CASE("a run that found no rows is measured at zero, and one that never started is not") {
  const std::string no_rows = replace_all(bytes_of("product/eventlog"), "\"Accumulables\"", "\"None\"");
  CHECK(counts_of(read_bytes(no_rows).plans.at(0), Op::Join) == Counts{0});
  CHECK(counts_of(read_bytes(replace_all(no_rows, "DriverAccum", "Other")).plans.at(0), Op::Join) ==
        Counts{kUnmeasured});
}

TEST_CASE("an execution is named, and keeps what is known if it failed") {
  CHECK(execution(shop_log(), "key-join").name.find(": key-join, collect at /jobs/logged_job.py:") !=
        std::string::npos);
  const Plan& failed = execution(shop_log(), "failed");
  CHECK(failed.name.ends_with(" (failed)"));
  CHECK(counts_of(failed, Op::Join) == Counts{kUnmeasured});
  CHECK(counts_of(failed, Op::Broadcast) == Counts{500});
  CHECK(failed.incidents.empty());
  // No task of it ended, but an earlier execution counted the same files.
  CHECK(counts_of(execution(shop_log(), "killed"), Op::Scan) == Counts{20'000});

  const Plan& too_large = execution(shop_log(), "too-large");
  REQUIRE(too_large.incidents.size() == 1);
  CHECK(too_large.incidents[0].kind == Incident::Kind::BroadcastOutOfMemory);
  CHECK(too_large.conf.get("spark.driver.maxResultSize") == 5 << 20);
}

TEST_CASE("a stream's new files are told from the table that they join") {
  const Plan& batch = execution(shop_log(), "batch 0 of arrivals");
  std::vector<bool> streaming;
  for (const Node& node : batch.nodes) {
    if (const Scan* scan = node.as<Scan>()) streaming.push_back(scan->streaming);
  }
  CHECK(streaming == std::vector{true, false});
}

TEST_CASE("a log that is cut off is an error unless it is in progress, and keeps its plans") {
  const std::string log = bytes_of("product/eventlog");
  const std::string cut = log.substr(0, up_to(log, "TaskEnd").size() + 50);
  CHECK(only_error(read_bytes(cut, "app")) == "app:7: the event log is cut off");
  CHECK(read_bytes(cut, "app").plans.size() == 1);

  const Input running = read_bytes(cut, "app.inprogress");
  CHECK(running.errors.empty());
  CHECK(running.plans.at(0).name.ends_with("(unfinished)"));

  const Input just_started =
      read_bytes(bytes_of("product/eventlog.zstd").substr(0, 20), "app.zstd.inprogress");
  CHECK_FALSE(just_started.recognised);

  // A stage with no end has the totals of its last task, as lower bounds.
  const std::string no_stage_end = replace_all(log, "StageCompleted", "Other");
  const Plan plan = read_bytes(no_stage_end).plans.at(0);
  const Node& join = *std::ranges::find(plan.nodes, Op::Join, &Node::op);
  CHECK(join.measured.partial);
  CHECK(join.measured.rows > 0);
  CHECK(join.measured.rows < 100'000);
}

TEST_CASE("compressed data that is cut or changed anywhere never passes for a whole log") {
  std::mt19937 random(3);
  for (const char* suffix : {".zstd", ".lz4", ".snappy", ".lzf", ".gz"}) {
    const std::string packed = bytes_of(std::string("product/eventlog") + suffix);
    for (int round = 0; round < 30; ++round) {
      const size_t at = 20 + random() % (packed.size() - 50);
      CAPTURE(suffix);
      CAPTURE(at);
      CHECK_FALSE(read_bytes(packed.substr(0, at)).errors.empty());
      const bool has_checksums = std::string_view(suffix) == ".lz4" || std::string_view(suffix) == ".gz";
      std::string changed = packed;
      changed[at] ^= 0x10;
      const Input input = read_bytes(changed);
      if (has_checksums && input.errors.empty()) check_product(input);
    }
  }
}

TEST_CASE("a damaged line is named, and the rest of the log is read") {
  const std::string log = bytes_of("product/eventlog");
  const std::string head = up_to(log, "LogStart");
  const Input input = read_bytes(head + "{\"Event\":\"Spark\n" + log.substr(head.size()));
  CHECK(only_error(input) == "input:2: this line of the event log is not a whole event");
  CHECK(input.plans.size() == 1);
  CHECK(only_error(read_bytes(head)) == "input:0: the event log holds no SQL execution");
}

TEST_CASE("an endless event is refused at the limit") {
  size_t given = 0;
  const Input input =
      read_stream(ByteStream([&](char* buffer, size_t size) {
                    std::fill_n(buffer, size, ' ');
                    if (given == 0)
                      std::string_view(R"({"Event":"SparkListenerTaskEnd",)").copy(buffer, size);
                    given += size;
                    return size;
                  }),
                  "log");
  CHECK(only_error(input) == "log:1: this event is past the limit of 512 MiB");
  CHECK(given < kMaxEventBytes + (1 << 20));
}

TEST_CASE("the parts of a rolling log are one log") {
  const std::string log = bytes_of("product/eventlog");
  const std::string first = up_to(log, "TaskEnd");
  const std::string second = log.substr(first.size());
  const Scratch scratch;

  SUBCASE("in the order of their numbers, from the last compacted one") {
    scratch.write("eventlog_v2_app/events_8_app", "replaced by the compacted part");
    scratch.write("eventlog_v2_app/events_9_app.compact", first);
    const std::string last = scratch.write("eventlog_v2_app/events_10_app", second);
    scratch.write("eventlog_v2_app/appstatus_app", "");
    const Input input = read_input(scratch.folder + "/eventlog_v2_app/");
    check_product(input);
    CHECK(input.plans[0].file == last);
  }
  SUBCASE("as Databricks names them") {
    scratch.write("eventlog-2024-09-19--16-00", first);
    scratch.write("eventlog", second + "{\"Event\":\"Spa");
    check_product(read_input(scratch.folder));
  }
  SUBCASE("unless one is missing") {
    scratch.write("events_1_app", first);
    scratch.write("events_3_app", second);
    CHECK(only_error(read_input(scratch.folder)).ends_with("part 2 of the event log is missing"));
  }
  SUBCASE("but a folder of other things is not") {
    scratch.write("events_1_app", first);
    scratch.write("plan.txt", "");
    CHECK_FALSE(is_rolling_event_log(scratch.folder));
  }
}

}  // namespace planlint::logs
