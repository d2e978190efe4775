#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include "base/threads.h"

int main(int argc, char** argv) {
  int status = 0;
  planlint::on_deep_stack([&] { status = doctest::Context(argc, argv).run(); });
  return status;
}
