#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <stdexcept>
#include <string>

namespace karyon::test {

/// Whether the call throws std::invalid_argument with those words in its message.
inline testing::AssertionResult refuses(const std::string& words,
                                        const std::function<void()>& call) {
  try {
    call();
  } catch (const std::invalid_argument& refusal) {
    if (std::string(refusal.what()).find(words) != std::string::npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "it said: " << refusal.what();
  }
  return testing::AssertionFailure() << "it threw nothing";
}

}  // namespace karyon::test
