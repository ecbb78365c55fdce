// Times fastText's prediction alone, on lines that are already in memory: fasttext-lines MODEL LINES
#include <chrono>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <sstream>

#include "fasttext.h"

int main(int, char** arguments) {
  fasttext::FastText model;
  model.loadModel(arguments[1]);
  std::stringstream text;
  text << std::ifstream(arguments[2]).rdbuf();

  const auto started = std::chrono::steady_clock::now();
  const auto used = std::clock();
  std::vector<std::pair<fasttext::real, std::string>> top;
  long lines = 0, frenchLines = 0;
  for (; model.predictLine(text, top, 1, 0); lines++) frenchLines += !top.empty() && top[0].second == "__label__fr";
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - started;

  std::printf(R"({"work": {"lines": %ld, "frenchLines": %ld}, "wallSeconds": %f, "cpuSeconds": %f})", lines,
              frenchLines, wall.count(), double(std::clock() - used) / CLOCKS_PER_SEC);
}
