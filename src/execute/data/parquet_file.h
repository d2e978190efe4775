#pragma once

#include "execute/data/data_file.h"

namespace planlint {

/// Reads only the footer. Each row group is a part.
std::unique_ptr<DataFile> open_parquet(std::string path);

}  // namespace planlint
