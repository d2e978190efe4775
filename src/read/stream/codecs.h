#pragma once

#include "read/stream/byte_stream.h"

namespace planlint {

/// The content of a stream that starts like gzip, zstd, or Spark's lz4, snappy or lzf; otherwise the stream
/// itself. Reading damaged data throws an InputError with no file.
ByteStream decompressed(ByteStream stream);

}  // namespace planlint
