// A program as an objective: it reads points as lines, and answers each with a line.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "bin/support/tool.h"
#include "matrix/kaldi-matrix.h"

namespace kaldi::tool {

class Worker;

/// Copies of one program, which answer side by side.
class AnsweringPrograms {
 public:
  /// `mode` is auto, keep or restart. `while_waiting` is called often, and may throw to give up.
  AnsweringPrograms(const std::string& text, const std::string& mode, int32 copies,
                    std::function<void()> while_waiting);
  ~AnsweringPrograms();
  AnsweringPrograms(const AnsweringPrograms&) = delete;
  AnsweringPrograms& operator=(const AnsweringPrograms&) = delete;

  /// Gives a row for each line. Throws, with the cause, if a program fails, and the rows that have
  /// no answer are then NaN.
  void Exchange(const std::vector<std::string>& lines, Matrix<double>* answers);

 private:
  /// Waits a moment for any program to take some of its lines or to print.
  void Converse();
  void Collect(int32 rows, Matrix<double>* answers) const;

  const std::function<void()> while_waiting_;
  const bool may_switch_;
  std::vector<std::unique_ptr<Worker>> workers_;
  /// How many numbers an answer has, once one has had a finite value.
  size_t width_ = 0;
};

}  // namespace kaldi::tool
