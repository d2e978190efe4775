#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace planlint {

/// The Spark settings that estimates and rules read. It keeps no others, since they can hold secrets.
class SparkConf {
 public:
  /// Ignores a key that planlint does not read. Throws an InputError, with no file, on a malformed value.
  void set(std::string_view key, std::string_view value);

  /// Takes over the settings that `other` has.
  void override_with(const SparkConf& other);

  /// Bytes for a size, otherwise the plain number; -1 where the setting was turned off that way.
  std::optional<double> get(std::string_view key) const;

 private:
  std::map<std::string_view, double> values_;
};

/// Reads a `spark-defaults.conf`.
SparkConf read_spark_defaults(const std::string& path);

}  // namespace planlint
