#pragma once

#include "job/job.h"
#include "job/scratch.h"
#include "platform/process.h"

namespace planlint {

/// $PLANLINT_PYTHON, or else that of the virtual environment which holds this executable. That need not be on
/// the PATH.
std::string own_python();

/// The Spark that jobs run on.
struct Installation {
  std::string python;
  std::filesystem::path spark;  ///< The folder that holds bin/spark-submit.
  std::string description;      ///< It changes with Spark, with Python and with planlint.
};

/// Throws an InputError if there is none, and CannotConfine.
Installation find_spark(const JobOptions& options, const Scratch& scratch);

/// For a jar, the program that runs it in local mode. For any other job, planlint_spark.loop.
Program program_for(const Job& job, const JobOptions& options, const Installation& installation,
                    const Scratch& scratch);

}  // namespace planlint
