#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace planlint {

/// Bytes read from front to back through a small buffer. A view that it gives lasts until its next use.
class ByteStream {
 public:
  /// Writes at most `size` bytes and gives their number: 0 at the end, or nothing at an end that came early.
  using Source = std::function<std::optional<size_t>(char* buffer, size_t size)>;

  explicit ByteStream(Source source) : source_(std::move(source)) {}

  /// A file, or standard input for "-".
  static ByteStream open(const std::string& path);

  /// `bytes` must outlive the stream.
  static ByteStream over(std::string_view bytes);

  /// All that is buffered, which is at least `size` bytes unless the stream has ended.
  std::string_view peek(size_t size);
  void skip(size_t size) { unread_.remove_prefix(size); }

  /// Enough of the start to tell its format.
  static constexpr size_t kHeadBytes = 4096;
  std::string_view head() { return peek(kHeadBytes); }
  bool is_binary();

  /// The next line with its line feed, which only the last can lack; empty at the end. It gives up on a line
  /// soon after `limit` bytes, and then gives more than that.
  std::string_view line(size_t limit);

  /// All that is left, as UTF-8. Throws an InputError, with no file, if it is cut off or past the limit.
  std::string text();

  /// Whether the end has been reached, and lay in the middle of compressed data.
  bool cut_off() const { return cut_off_; }

 private:
  bool fill();

  Source source_;
  std::unique_ptr<char[]> buffer_;
  size_t capacity_ = 0;
  std::string_view unread_;
  bool ended_ = false;
  bool cut_off_ = false;
};

}  // namespace planlint
