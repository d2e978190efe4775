#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace planlint {

constexpr size_t kMaxFileBytes = size_t{2} << 30;

/// A file, or standard input for "-", read from front to back. Failures are InputErrors.
class InputFile {
 public:
  explicit InputFile(std::string path);

  /// Fills `buffer`; fewer than `size` bytes means that the file has ended.
  size_t read(char* buffer, size_t size);

 private:
  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

/// Whether the bytes start with the mark of UTF-16, in either order.
inline bool is_utf16(std::string_view bytes) {
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
}

/// UTF-8 without a byte order mark, and with a line feed in each line end. Windows PowerShell's `>` writes
/// UTF-16, and marks it.
std::string decode_text(std::string bytes);

std::string read_text_file(const std::string& path);

/// Replaces the file in one step, so that a failure never leaves it half written.
void write_file(const std::string& path, std::string_view content);

/// Makes the processes that read, change and write one file take turns. It locks the file's folder, since
/// the file itself is replaced and a lock file would be left behind.
class UpdateLock {
 public:
  explicit UpdateLock(const std::string& path);
  UpdateLock(const UpdateLock&) = delete;
  UpdateLock& operator=(const UpdateLock&) = delete;
  ~UpdateLock();

 private:
  int folder_;
};

}  // namespace planlint
