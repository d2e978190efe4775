#pragma once

#include <string>
#include <string_view>

// Reports and statistics files get published, so readers take secrets out before anything can quote them.
// Stars replace them byte for byte, which keeps every position true.

namespace planlint {

/// Masks the passwords and signatures of the paths and JDBC URLs in a text.
void mask_url_secrets(std::string& text);

/// Also masks the values of options such as `password 'x'` and `fs.s3a.secret.key=x`.
void mask_statement_secrets(std::string& text);

/// The "id:secret@" of "s3a://id:secret@bucket/orders"; empty if the URL has none.
std::string_view credentials_in(std::string_view url);

}  // namespace planlint
