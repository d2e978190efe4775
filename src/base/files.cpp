#include "base/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>
#include <utf8.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"

namespace planlint {
namespace {

int close_unless_standard(std::FILE* file) { return file == stdin ? 0 : std::fclose(file); }

InputError system_failure(const std::string& path, const std::string& action) {
  return {path, 0, "cannot " + action + " the file: " + std::strerror(errno)};
}

bool write_all(const std::string& path, std::string_view content) {
  std::FILE* file = std::fopen(path.c_str(), "wb");
  if (file == nullptr) return false;
  const bool written = std::fwrite(content.data(), 1, content.size(), file) == content.size();
  return std::fclose(file) == 0 && written;
}

}  // namespace

InputFile::InputFile(std::string path)
    : path_(std::move(path)),
      file_(path_ == "-" ? stdin : std::fopen(path_.c_str(), "rb"), close_unless_standard) {
  if (!file_) throw system_failure(path_, "open");
  std::setvbuf(file_.get(), nullptr, _IONBF, 0);  // Callers read in large blocks.
}

size_t InputFile::read(char* buffer, size_t size) {
  const size_t count = std::fread(buffer, 1, size, file_.get());
  if (std::ferror(file_.get()) != 0) throw system_failure(path_, "read");
  return count;
}

std::string decode_text(std::string bytes) {
  if (is_utf16(bytes)) {
    const size_t high = bytes[0] == '\xFE' ? 0 : 1;  // Which byte of each pair.
    std::u16string units;
    for (size_t at = 0; at + 1 < bytes.size(); at += 2)
      units += static_cast<char16_t>(static_cast<uint8_t>(bytes[at + high]) << 8 |
                                     static_cast<uint8_t>(bytes[at + 1 - high]));
    try {
      bytes = utf8::utf16to8(units);
    } catch (const utf8::exception&) {
      throw InputError("", 0, "the file is marked as UTF-16 but is not", "save it as UTF-8");
    }
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  if (!contains(bytes, "\n")) std::ranges::replace(bytes, '\r', '\n');  // As old Macs ended lines.
  return bytes;
}

std::string read_text_file(const std::string& path) {
  InputFile file(path);
  std::string bytes;
  for (char block[1 << 16]; const size_t count = file.read(block, sizeof block);) {
    if (bytes.append(block, count).size() > kMaxFileBytes)
      throw InputError(path, 0, "the file is larger than the limit of " + format_bytes(kMaxFileBytes));
  }
  try {
    return decode_text(std::move(bytes));
  } catch (InputError& error) {
    error.file = path;
    throw;
  }
}

void write_file(const std::string& path, std::string_view content) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (fs::exists(status) && !fs::is_regular_file(status)) {  // A pipe or /dev/null must not be replaced.
    if (!write_all(path, content)) throw system_failure(path, "write");
    return;
  }
  const fs::path target = fs::exists(status) ? fs::canonical(path) : fs::path(path);
  fs::create_directories(target.parent_path(), ignored);
  const std::string draft = target.string() + "." + std::to_string(getpid()) + ".tmp";
  const bool written = write_all(draft, content);
  if (written && fs::exists(status)) fs::permissions(draft, status.permissions(), ignored);
  if (!written || std::rename(draft.c_str(), target.c_str()) != 0) {
    const InputError failure = system_failure(path, "write");
    fs::remove(draft, ignored);
    throw InputError(failure);
  }
}

UpdateLock::UpdateLock(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::path folder = fs::weakly_canonical(fs::absolute(path), ignored).parent_path();
  fs::create_directories(folder, ignored);
  folder_ = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  // Where there is no folder, as for a pipe, there is nothing to update either.
  if (folder_ >= 0 && flock(folder_, LOCK_EX) != 0) throw system_failure(path, "lock");
}

UpdateLock::~UpdateLock() {
  if (folder_ >= 0) close(folder_);
}

}  // namespace planlint
