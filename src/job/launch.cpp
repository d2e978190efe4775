#include "job/launch.h"

#include <fmt/format.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "job/job_inputs.h"
#include "platform/executable.h"

namespace planlint {
namespace {

namespace fs = std::filesystem;

/// With these, Spark would look for a cluster or a real catalog.
constexpr const char* kClusterVariables[] = {
    "PYSPARK_SUBMIT_ARGS",        "HADOOP_CONF_DIR", "YARN_CONF_DIR",    "HIVE_CONF_DIR",   "SPARK_REMOTE",
    "SPARK_CONNECT_MODE_ENABLED", "SPARK_API_MODE",  "SPARK_LOCAL_DIRS", "SPARK_PUBLIC_DNS"};

fs::path shared_file(const char* name) {
  return executable_path().parent_path().parent_path() / "share/planlint" / name;
}

/// Puts `item` at the front of a variable that holds a list.
void prepend(std::string& list, const std::string& item, const char* separator) {
  list = list.empty() ? item : item + separator + list;
}

/// Both Spark's launcher and Python's shlex read this.
std::string quoted_word(const std::string& word) {
  return '"' + replace_all(replace_all(word, "\\", "\\\\"), "\"", "\\\"") + '"';
}

/// Sends all that Spark, Java and Python write by themselves to the scratch folder, and keeps them on
/// loopback.
void keep_to_scratch(Environment& environment, const Scratch& scratch) {
  for (const char* name : kClusterVariables) environment.erase(name);
  for (const char* name : {"TMPDIR", "XDG_CACHE_HOME"}) environment[name] = scratch.temporary();
  environment["SPARK_CONF_DIR"] = scratch.spark();
  environment["SPARK_LAUNCHER_OPTS"] += " -XX:TieredStopAtLevel=1";
  environment["PYTHONDONTWRITEBYTECODE"] = "1";
  environment["SPARK_LOCAL_IP"] = "127.0.0.1";
  environment["SPARK_LOCAL_HOSTNAME"] = "localhost";

  // The JVM looks up the machine's own name, and no name server can be reached.
  char host[256] = {};
  gethostname(host, sizeof host - 1);
  const std::string hosts = scratch.spark() / "hosts";
  write_file(hosts, fmt::format("127.0.0.1 localhost {}\n", host));
  for (const std::string& option :
       {"-Djava.io.tmpdir=" + scratch.spark().string(), "-Djdk.net.hosts.file=" + hosts,
        std::string("-XX:TieredStopAtLevel=1"),  // With no data, the optimising compiler only costs.
        "-Dderby.system.home=" + scratch.temporary().string()}) {
    environment["SPARK_SUBMIT_OPTS"] += " " + quoted_word(option);
  }
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool uses_spark_home() { return variable("PLANLINT_PYTHON").empty() && !variable("SPARK_HOME").empty(); }

/// What every program of a run starts from.
Program base_program(const JobOptions& options, const Scratch& scratch) {
  Program program{.environment = current_environment()};
  program.environment["PLANLINT"] = executable_path();
  program.environment["PLANLINT_SCRATCH"] = scratch.path();
  if (!options.live) keep_to_scratch(program.environment, scratch);
  if (!options.live && !options.unconfined) program.confined_to = scratch.path();
  if (!options.shares_our_output) program.output = scratch.log();
  return program;
}

/// Gives what Python says of itself, and on the last line where PySpark is. Empty if it has none.
std::string ask_python(const std::string& python, Program probe, const Scratch& scratch) {
  probe.arguments = {python, "-c",
                     "import sys, importlib.util as u; print(sys.executable, sys.version, sys.path); "
                     "print(getattr(u.find_spec('pyspark'), 'origin', ''))"};
  probe.output = scratch.path() / "python";
  try {
    return ChildProcess(probe).wait().code == 0 ? read_text_file(probe.output) : "";
  } catch (const NotStarted&) {
    return "";  // A jar needs no Python.
  }
}

/// pip puts Spark inside the package. Spark's own archive puts the package in python/, or python/lib/*.zip.
fs::path spark_around(const fs::path& package) {
  for (fs::path home = package; home.has_relative_path(); home = home.parent_path()) {
    if (fs::exists(home / "bin/spark-submit")) return home;
  }
  return package;  // A client of Spark Connect alone.
}

std::vector<std::string> shipping_options(const Job& job) {
  std::vector<std::string> options;
  for (const auto& [name, list] :
       {std::pair{"--jars", &job.jars}, {"--py-files", &job.py_files}, {"--files", &job.files}}) {
    if (!list->empty()) options.insert(options.end(), {name, join(*list, ",")});
  }
  return options;
}

/// For a jar, the agent takes the job on by itself. In Python, planlint_spark tells it when.
void load_agent(Environment& environment, const Job& job, bool is_jar) {
  const fs::path agent = shared_file("planlint.jar");
  if (fs::exists(agent)) {
    environment["SPARK_SUBMIT_OPTS"] +=
        " " + quoted_word("-javaagent:" + agent.string() + (is_jar ? "=job" : ""));
  } else if (is_jar) {
    throw InputError(job.path, 0, "a JVM job needs planlint.jar, which is not installed with this planlint",
                     "install a released package, or run scripts/setup on a machine with a JDK");
  }
}

void start_with_python(Program& program, const Job& job, const Installation& installation) {
  Environment& environment = program.environment;
  std::string& path = environment["PYTHONPATH"];
  if (uses_spark_home()) {
    for (const auto& entry : fs::directory_iterator(installation.spark / "python/lib")) {
      if (entry.path().extension() == ".zip") prepend(path, entry.path(), ":");
    }
  }
  if (fs::exists(shared_file("python"))) prepend(path, shared_file("python"), ":");

  // As under spark-submit. Otherwise the order of a set, and so a job's plans, would differ between runs.
  environment.try_emplace("PYTHONHASHSEED", "0");
  std::string& submit = environment.try_emplace("PYSPARK_SUBMIT_ARGS", "pyspark-shell").first->second;
  if (!job.jars.empty()) prepend(submit, "--jars " + quoted_word(join(job.jars, ",")), " ");
  program.arguments = {installation.python, "-m", "planlint_spark.loop"};
}

void start_with_spark_submit(Program& program, const Job& job, const JobOptions& options,
                             const fs::path& spark) {
  program.environment["SPARK_HOME"] = spark;
  program.environment["PLANLINT_CONF"] = join(job.conf, "\n");
  program.environment["PLANLINT_RESULT_ROWS"] = fmt::format("{:.0f}", options.result_rows);
  std::vector<std::string>& arguments = program.arguments;
  arguments = {spark / "bin/spark-submit", "--master", "local[*]", "--conf", "spark.ui.enabled=false"};
  for (const std::string& option : shipping_options(job)) arguments.push_back(option);
  for (const std::string& setting : job.conf) arguments.insert(arguments.end(), {"--conf", setting});
  if (!job.main_class.empty()) arguments.insert(arguments.end(), {"--class", job.main_class});
  arguments.push_back(job.path);
  arguments.insert(arguments.end(), job.arguments.begin(), job.arguments.end());
}

}  // namespace

std::string own_python() {
  if (!variable("PLANLINT_PYTHON").empty()) return variable("PLANLINT_PYTHON");
  const fs::path folder = executable_path().parent_path();
  return fs::exists(folder / "../pyvenv.cfg") ? folder / "python3" : "python3";
}

Installation find_spark(const JobOptions& options, const Scratch& scratch) {
  Installation found;
  const auto find_package = [&](const std::string& python) {
    found = {.python = python, .description = ask_python(python, base_program(options, scratch), scratch)};
    return fs::path(split(trim(found.description), "\n").back());
  };
  fs::path package = find_package(uses_spark_home() ? "python3" : own_python());
  // pipx and its kin give planlint an environment of its own, with no PySpark.
  if (!package.is_absolute() && found.python != "python3" && variable("PLANLINT_PYTHON").empty())
    package = find_package("python3");
  if (!uses_spark_home() && !package.is_absolute()) {
    throw InputError("", 0, "PySpark is not installed for " + found.python,
                     "set PLANLINT_PYTHON to the Python that has PySpark, or SPARK_HOME to Spark's folder");
  }
  found.spark = uses_spark_home() ? fs::path(variable("SPARK_HOME")) : spark_around(package);
  for (const fs::path& part :
       {found.spark / "jars", fs::path(variable("SPARK_HOME")) / "jars", executable_path(),
        shared_file("planlint.jar"), shared_file("planlint-delta.jar")}) {
    found.description += fmt::format("{} {}\n", part.string(), state_of(JobInput::Kind::Installed, part));
  }
  return found;
}

Program program_for(const Job& job, const JobOptions& options, const Installation& installation,
                    const Scratch& scratch) {
  Program program = base_program(options, scratch);
  load_agent(program.environment, job, job.is_jar());
  if (job.is_jar()) {
    start_with_spark_submit(program, job, options, installation.spark);
  } else {
    start_with_python(program, job, installation);
  }
  return program;
}

}  // namespace planlint
