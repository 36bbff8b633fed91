// Running this build's programs as a user would, on files in a scratch folder.
#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

namespace karyon::test {

struct Outcome {
  int status;
  std::string out;
  std::string errors;
};

inline testing::AssertionResult contains(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "'" << part << "' is not in:\n" << text;
}

class WithFiles : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  [[nodiscard]] std::string path(const std::string& name) const { return folder_ + "/" + name; }

  std::string write_file(const std::string& name, const std::string& bytes) {
    std::ofstream(path(name), std::ios::binary) << bytes;
    return path(name);
  }

  static std::string contents(const std::string& file) {
    std::ostringstream bytes;
    bytes << std::ifstream(file, std::ios::binary).rdbuf();
    return bytes.str();
  }

  /// Runs a program that lies beside the test's own.
  Outcome run(const std::string& program, const std::vector<std::string>& arguments = {}) {
    const auto beside = std::filesystem::canonical("/proc/self/exe").parent_path();
    std::string command = "'" + (beside / program).string() + "'";
    for (const std::string& argument : arguments) command += " '" + argument + "'";
    command += " >'" + path("out") + "' 2>'" + path("errors") + "'";
    const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, contents(path("out")),
            contents(path("errors"))};
  }

 private:
  std::string folder_ = testing::TempDir() + "karyon-XXXXXX";
};

}  // namespace karyon::test
