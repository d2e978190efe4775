#include "lake/read_by.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "lake/locations.h"
#include "read/stream/codecs.h"
#include "read/stream/zip_archive.h"

namespace planlint {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLongestName = 255;

void add_words(std::string_view text, std::set<std::string>& words) {
  const auto in_name = [](char c) { return is_word(c) || c == '-'; };
  for (auto start = text.begin(); (start = std::find_if(start, text.end(), in_name)) != text.end();) {
    const auto end = std::find_if_not(start, text.end(), in_name);
    const std::string word =
        lower({start, std::min(end, start + std::min<size_t>(kLongestName, end - start))});
    words.insert(word);
    for (const std::string_view part : split(word, "-")) words.emplace(part);
    // A notebook or a log writes a line end as \n, and a class file has a length in front of each text.
    if (start != text.begin() && (start[-1] == '\\' || start[-1] == '\0')) words.insert(word.substr(1));
    start = end;
  }
}

std::string all_bytes(ByteStream stream) {
  std::string bytes;
  for (std::string_view piece; !(piece = stream.head()).empty(); stream.skip(piece.size())) bytes += piece;
  return bytes;
}

void add_words_of_file(const std::string& path, std::set<std::string>& words) {
  ByteStream stream = decompressed(ByteStream::open(path));
  if (!stream.head().starts_with(kZipMagic))
    return add_words(stream.is_binary() ? all_bytes(std::move(stream)) : stream.text(), words);
  ZipArchive archive(path);
  for (const std::string& file : archive.files()) add_words(all_bytes(archive.open(file)), words);
}

void add_words_at(const fs::path& path, std::set<std::string>& words) {
  if (!fs::is_directory(path)) {
    try {
      return add_words_of_file(path, words);
    } catch (InputError& error) {
      error.file = path;
      throw;
    }
  }
  if (has_table_log(path) || fs::exists(path / "pyvenv.cfg")) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
    const bool is_plain = entry.is_regular_file() || (entry.is_directory() && !entry.is_symlink());
    if (is_plain && !entry.path().filename().string().starts_with('.')) add_words_at(entry.path(), words);
  }
}

}  // namespace

std::set<std::string> words_in_files(const std::vector<std::string>& paths) {
  std::set<std::string> words;
  for (const std::string& path : paths) add_words_at(path, words);
  return words;
}

}  // namespace planlint
