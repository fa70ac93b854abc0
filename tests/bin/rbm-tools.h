#pragma once

#include "tests/bin/tools.h"
#include "tests/support/rbm-theory.h"

namespace kaldi::test {

/// Its parameter is "Cpu" or "Gpu", and its folder has the RBM's fixtures.
class RbmToolsOnDevice : public Tools, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "Gpu") SelectGpuOrSkip();
    SelectCpu();
    std::filesystem::copy(FixturePath("rbm"), folder / "");
  }

  /// A tool on this test's device.
  std::string Tool(const std::string& name) const {
    return name + (GetParam() == "Gpu" ? " --use-gpu=yes " : " --use-gpu=no ");
  }

  Rbm Model(const std::string& name) const {
    Rbm model;
    ReadKaldiObject(folder / name, &model);
    return model;
  }

  Matrix<float> Rows(const std::string& name) const {
    Matrix<float> rows;
    ReadKaldiObject(folder / name, &rows);
    return rows;
  }

  /// The number after `label`.
  static double NumberIn(const std::string& text, const std::string& label) {
    const size_t at = text.find(label);
    EXPECT_NE(at, std::string::npos) << label << " in " << text;
    return at == std::string::npos ? NAN : std::stod(text.substr(at + label.size()));
  }
  double Key(const std::string& name) const { return NumberIn(out, '"' + name + "\": "); }

  const std::string train = Tool("rbm-train") + "--seed=0 ",
                    sample = Tool("rbm-sample") + "--seed=0 ",
                    loglike = Tool("rbm-loglike") + "--seed=0 --json ",
                    kaldi_train = Tool("rbm-train-cd1-frmshuff");
};

}  // namespace kaldi::test
