// The calls that run on drawn shapes. The types of a call's parameters say what it reads and
// writes.
#pragma once

#include <functional>
#include <memory>
#include <tuple>

#include "bench/shape-operands.h"

namespace kaldi::bench {

template <class Real>
class ShapeCalls {
 public:
  struct Entry {
    std::string name;
    bool is_sampler;  ///< Arithmetic bounds it, and not memory.
    /// Makes the operands, and returns the call on them.
    std::function<std::function<void()>(Case<Real>*)> prepare;
  };

  static std::vector<Entry> All() {
    ShapeCalls calls;
    calls.AddFunctions();
    calls.AddArithmetic();
    calls.AddMoves();
    calls.AddLayers();
    calls.AddReductions();
    calls.AddFills();
    calls.adds_samplers_ = true;
    calls.AddSamplers();
    return calls.entries_;
  }

 private:
  template <Role kRole, Form kForm = kWhole>
  using Mat = MatrixOperand<Real, kRole, kForm>;
  template <Role kRole, Form kForm>
  using Vec = VectorOperand<Real, kRole, kForm>;
  using Normal = Mat<kNormal>;
  using Chances = Mat<kChances>;
  using Positive = Mat<kPositive>;
  using Written = Mat<kWritten>;
  using Updated = Mat<kUpdated>;
  using PerRow = Vec<kPositive, kPerRow>;
  using PerCol = Vec<kPositive, kPerCol>;
  using RowTotals = Vec<kWritten, kPerRow>;
  using ColTotals = Vec<kWritten, kPerCol>;
  using Rand = GeneratorOperand<Real, RandEngine::kTausworthe>;
  using Philox = GeneratorOperand<Real, RandEngine::kPhilox>;

  template <class Result, class... Operands>
  void AddFunction(const char* name, Result (*work)(Operands&...)) {
    const auto prepare = [work](Case<Real>* c) -> std::function<void()> {
      const auto operands =
          std::make_shared<std::tuple<Operands...>>((void(sizeof(Operands)), c)...);
      return [work, operands] { std::apply(work, *operands); };
    };
    entries_.push_back({name, adds_samplers_, prepare});
  }
  template <class Lambda>
  void Add(const char* name, Lambda work) {
    AddFunction(name, +work);
  }

  void AddFunctions() {
    Add("Floor", [](Written& y, Normal& x) { y.Floor(x, 0); });
    Add("Ceiling", [](Written& y, Normal& x) { y.Ceiling(x, 1); });
    Add("ApplyFloor", [](Updated& y) { y.ApplyFloor(-1); });
    Add("Heaviside", [](Written& y, Normal& x) { y.Heaviside(x); });
    Add("Exp", [](Written& y, Normal& x) { y.Exp(x); });
    Add("ExpLimited", [](Written& y, Normal& x) { y.ExpLimited(x, -2, 2); });
    Add("ExpSpecial", [](Written& y, Normal& x) { y.ExpSpecial(x); });
    Add("Log", [](Written& y, Chances& p) { y.Log(p); });
    Add("Pow(2)", [](Written& y, Normal& x) { y.Pow(x, 2); });
    Add("Pow(0.5)", [](Written& y, Chances& p) { y.Pow(p, 0.5); });
    Add("Pow(1.7)", [](Written& y, Chances& p) { y.Pow(p, 1.7); });
    Add("PowAbs(1.5)", [](Written& y, Normal& x) { y.PowAbs(x, 1.5); });
    Add("ApplyAbs", [](Updated& y) { y.ApplyAbs(); });
    Add("InvertElements", [](Updated& y) { y.InvertElements(); });
    Add("ReplaceValue", [](Updated& y) { y.ReplaceValue(1, 2); });
    Add("Sigmoid", [](Written& y, Normal& x) { y.Sigmoid(x); });
    Add("Tanh", [](Written& y, Normal& x) { y.Tanh(x); });
    Add("SoftHinge", [](Written& y, Normal& x) { y.SoftHinge(x); });
    Add("EnsureNonzero", [](Written& y, Normal& x) { cu::EnsureNonzero(x, 0.1, &y); });
  }

  void AddArithmetic() {
    Add("Add", [](Updated& y) { y.Add(0.1); });
    Add("Scale", [](Updated& y) { y.Scale(0.999); });
    Add("MulElements", [](Updated& y, Positive& q) { y.MulElements(q); });
    Add("DivElements", [](Updated& y, Positive& q) { y.DivElements(q); });
    Add("Max(X)", [](Updated& y, Chances& p) { y.Max(p); });
    Add("Min(X)", [](Updated& y, Chances& p) { y.Min(p); });
    Add("AddMat", [](Updated& y, Normal& x) { y.AddMat(0.01, x); });
    Add("AddMat(kTrans)", [](Updated& y, Mat<kNormal, kFlipped>& x) { y.AddMat(0.01, x, kTrans); });
    Add("AddMatMatElements",
        [](Updated& y, Normal& x, Chances& p) { y.AddMatMatElements(0.1, x, p, 1); });
    Add("SetMatMatDivMat",
        [](Written& y, Normal& x, Chances& p, Positive& q) { y.SetMatMatDivMat(x, p, q); });
    Add("AddVecToRows", [](Updated& y, PerCol& v) { y.AddVecToRows(0.1, v); });
    Add("AddVecToCols", [](Updated& y, PerRow& v) { y.AddVecToCols(0.1, v); });
    Add("AddVecVec", [](Updated& y, PerRow& u, PerCol& v) { y.AddVecVec(0.1, u, v); });
    Add("MulRowsVec", [](Updated& y, PerRow& v) { y.MulRowsVec(v); });
    Add("MulColsVec", [](Updated& y, PerCol& v) { y.MulColsVec(v); });
    Add("DivRowsVec", [](Updated& y, PerRow& v) { y.DivRowsVec(v); });
    Add("AddDiagVecMat",
        [](Updated& y, PerRow& v, Normal& x) { y.AddDiagVecMat(0.1, v, x, kNoTrans); });
    Add("AddMatDiagVec",
        [](Updated& y, PerCol& v, Normal& x) { y.AddMatDiagVec(0.1, x, kNoTrans, v); });
    Add("AddVec", [](Vec<kUpdated, kFlat>& y, Vec<kNormal, kFlat>& x) { y.AddVec(0.01, x); });
  }

  void AddMoves() {
    using RowOrder = Order<Real, kPerRow>;
    using Shuffled = Mat<kNormal, kShuffled>;
    Add("CopyFromMat", [](Written& y, Normal& x) { y.CopyFromMat(x); });
    Add("CopyFromMat(kTrans)",
        [](Mat<kWritten, kFlipped>& y, Normal& x) { y.CopyFromMat(x, kTrans); });
    Add("Transpose", [](Mat<kUpdated, kSquare>& y) { y.Transpose(); });
    Add("CopyRowsFromVec", [](Written& y, PerCol& v) { y.CopyRowsFromVec(v); });
    Add("CopyColsFromVec", [](Written& y, PerRow& v) { y.CopyColsFromVec(v); });
    Add("CopyRows", [](Written& y, Shuffled& x, RowOrder& order) { y.CopyRows(x, order); });
    Add("AddToRows", [](Mat<kUpdated, kShuffled>& y, Normal& x, RowOrder& order) {
      x.AddToRows(0.1, order, &y);
    });
    Add("CopyCols",
        [](Written& y, Normal& x, Order<Real, kPerCol>& order) { y.CopyCols(x, order); });
    Add("AddSmatMat", [](Written& y, SparsePermutation<Real>& a, Shuffled& x) {
      y.AddSmatMat(1, a, kNoTrans, x, 0);
    });
  }

  void AddLayers() {
    Add("DiffSigmoid", [](Written& y, Chances& p, Normal& x) { y.DiffSigmoid(p, x); });
    Add("DiffTanh", [](Written& y, Chances& p, Normal& x) { y.DiffTanh(p, x); });
    Add("ParametricRelu", [](Written& y, Normal& x, PerCol& above, Vec<kChances, kPerCol>& below) {
      y.ParametricRelu(x, above, below);
    });
    Add("DiffParametricRelu",
        [](Written& y, Normal& x, Chances& p, PerCol& above, Vec<kChances, kPerCol>& below) {
          y.DiffParametricRelu(x, p, above, below);
        });
    Add("SoftMaxPerRow", [](Written& y, Normal& x) { y.SoftMaxPerRow(x); });
    Add("LogSoftMaxPerRow", [](Written& y, Normal& x) { y.LogSoftMaxPerRow(x); });
    Add("DiffSoftmaxPerRow", [](Written& y, Chances& p, Normal& x) { y.DiffSoftmaxPerRow(p, x); });
    Add("DiffLogSoftmaxPerRow",
        [](Written& y, Chances& p, Normal& x) { y.DiffLogSoftmaxPerRow(p, x); });
    Add("NormalizePerRow", [](Written& y, Normal& x) { cu::NormalizePerRow(x, 1, false, &y); });
    Add("DiffNormalizePerRow",
        [](Updated& y, Normal& x, Chances& p) { cu::DiffNormalizePerRow(x, p, 1, false, &y); });

    using Groups = Mat<kNormal, kGrouped>;
    using Values = Mat<kPositive, kPerGroup>;
    Add("GroupPnorm", [](Mat<kWritten, kPerGroup>& y, Groups& x) { y.GroupPnorm(x, 2); });
    Add("GroupMax", [](Mat<kWritten, kPerGroup>& y, Groups& x) { y.GroupMax(x); });
    Add("DiffGroupPnorm", [](Mat<kWritten, kGrouped>& y, Groups& x, Values& q,
                             Mat<kChances, kPerGroup>& p) { y.DiffGroupPnorm(x, q, p, 2); });
    Add("GroupMaxDeriv",
        [](Mat<kWritten, kGrouped>& y, Groups& x, Values& q) { y.GroupMaxDeriv(x, q); });
    Add("MulRowsGroupMat", [](Mat<kUpdated, kGrouped>& y, Values& q) { y.MulRowsGroupMat(q); });

    using Gates = Mat<kNormal, kGates>;
    using Peepholes = Mat<kChances, kPeepholes>;
    Add("ComputeLstmNonlinearity", [](Mat<kWritten, kCellPairs>& y, Gates& x, Peepholes& w) {
      cu::ComputeLstmNonlinearity(x, w, &y);
    });
    Add("BackpropLstmNonlinearity",
        [](Mat<kWritten, kGates>& x_diff, Mat<kAlsoWritten, kPeepholes>& w_diff, Gates& x,
           Peepholes& w, Mat<kPositive, kCellPairs>& diff, SelfRepair<Real>& repair) {
          cu::BackpropLstmNonlinearity(x, w, diff, repair.slope_sums, repair.settings, 1, &x_diff,
                                       &w_diff, nullptr, nullptr, nullptr);
        });
  }

  void AddReductions() {
    Add("Sum", [](Normal& x) { return x.Sum(); });
    Add("Max", [](Normal& x) { return x.Max(); });
    Add("Min", [](Normal& x) { return x.Min(); });
    Add("LargestAbsElem", [](Normal& x) { return x.LargestAbsElem(); });
    Add("FrobeniusNorm", [](Normal& x) { return x.FrobeniusNorm(); });
    Add("LogSumExp", [](Normal& x) { return x.LogSumExp(); });
    Add("Variance", [](Normal& x) { return x.Variance(); });
    Add("TraceMatMat", [](Chances& p, Mat<kNormal, kFlipped>& x) { return TraceMatMat(p, x); });
    Add("TraceMatMat(kTrans)", [](Chances& p, Normal& x) { return TraceMatMat(p, x, kTrans); });
    Add("VecVec", [](Vec<kChances, kFlat>& p, Vec<kNormal, kFlat>& x) { return VecVec(p, x); });
    Add("AddRowSumMat", [](ColTotals& y, Normal& x) { y.AddRowSumMat(1, x, 0); });
    Add("AddColSumMat", [](RowTotals& y, Normal& x) { y.AddColSumMat(1, x, 0); });
    Add("AddDiagMat2", [](RowTotals& y, Normal& x) { y.AddDiagMat2(1, x, kNoTrans, 0); });
    Add("AddDiagMat2(kTrans)", [](ColTotals& y, Normal& x) { y.AddDiagMat2(1, x, kTrans, 0); });
    Add("AddDiagMatMat", [](RowTotals& y, Chances& p, Mat<kNormal, kFlipped>& x) {
      y.AddDiagMatMat(1, p, kNoTrans, x, kNoTrans, 0);
    });
    Add("AddDiagMatMat(kNoTrans, kTrans)",
        [](RowTotals& y, Chances& p, Normal& x) { y.AddDiagMatMat(1, p, kNoTrans, x, kTrans, 0); });
    Add("AddDiagMatMat(kTrans, kNoTrans)",
        [](ColTotals& y, Chances& p, Normal& x) { y.AddDiagMatMat(1, p, kTrans, x, kNoTrans, 0); });
    Add("AddMatVec", [](RowTotals& y, Normal& x, PerCol& v) { y.AddMatVec(1, x, kNoTrans, v, 0); });
    Add("AddMatVec(kTrans)",
        [](ColTotals& y, Normal& x, PerRow& v) { y.AddMatVec(1, x, kTrans, v, 0); });
    Add("MeanPerRow", [](RowTotals& y, Normal& x) { y.MeanPerRow(x); });
    Add("MeanPerCol", [](ColTotals& y, Normal& x) { y.MeanPerCol(x); });
    Add("VariancePerRow", [](RowTotals& y, Normal& x) { y.VariancePerRow(x, 0); });
    Add("VariancePerCol", [](ColTotals& y, Normal& x) { y.VariancePerCol(x, 0); });
    Add("FindRowMaxId", [](Picks<Real>& picks, Normal& x) { x.FindRowMaxId(&picks); });
  }

  void AddFills() {
    Add("Set", [](Written& y) { y.Set(1.5); });
    Add("SetZero", [](Written& y) { y.SetZero(); });
    Add("RandUniform", [](Rand& rand, Written& y) { rand->RandUniform(&y); });
    Add("RandUniform(Philox)", [](Philox& rand, Written& y) { rand->RandUniform(&y); });
    Add("RandGaussian", [](Rand& rand, Written& y) { rand->RandGaussian(&y); });
    Add("RandGaussian(Philox)", [](Philox& rand, Written& y) { rand->RandGaussian(&y); });
    Add("AddGaussNoise", [](Rand& rand, Updated& y) { rand->AddGaussNoise(&y, 0.1); });
    Add("BinarizeProbs", [](Rand& rand, Written& y, Chances& p) { rand->BinarizeProbs(p, &y); });
    Add("SigmoidBinarize",
        [](Rand& rand, Written& y, Normal& x, PerCol& v) { rand->SigmoidBinarize(x, v, &y); });
  }

  void AddSamplers() {
    Add("RandBinomial", [](Rand& rand, Written& y, Chances& p) { rand->RandBinomial(&y, 100, p); });
    Add("RandPoisson", [](Rand& rand, Written& y, Positive& q) { rand->RandPoisson(&y, q); });
    Add("RandGamma", [](Rand& rand, Written& y, Positive& q) { rand->RandGamma(&y, q); });
    Add("RandBeta", [](Rand& rand, Written& y, Positive& q) { rand->RandBeta(&y, q, 2); });
    Add("RandInteger", [](Rand& rand, Written& y) { rand->RandInteger(&y, 1, 1000); });
    Add("RandExponential", [](Rand& rand, Written& y) { rand->RandExponential(&y); });
    Add("RandLogNormal", [](Rand& rand, Written& y) { rand->RandLogNormal(&y); });
    Add("RandTruncatedNormal",
        [](Rand& rand, Written& y) { rand->RandTruncatedNormal(&y, 0, 1, -2, 2); });
    Add("RandDropoutMask", [](Rand& rand, Written& y) { rand->RandDropoutMask(&y, 0.1); });
    Add("RandCategorical",
        [](Rand& rand, Picks<Real>& picks, Chances& p) { rand->RandCategorical(&picks, p); });
    Add("RandMultinomial", [](Rand& rand, Written& y, Chances& p, Trials<Real>& trials) {
      rand->RandMultinomial(&y, trials.n, p);
    });
    Add("RandPermutation", [](Rand& rand, Written& y) { rand->RandPermutation(&y); });
  }

  std::vector<Entry> entries_;
  bool adds_samplers_ = false;
};

}  // namespace kaldi::bench
