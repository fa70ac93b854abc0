// What repeatable calls and whole programs give, as hashes that hold on every device.
#include <numeric>

#include "cudamatrix/cu-math.h"
#include "cudamatrix/expr/expr-lib.h"
#include "cudamatrix/swarm/swarm-lib.h"
#include "tests/support/framed.h"
#include "tests/support/hashes.h"
#include "tests/support/ordered-product.h"
#include "tests/support/rbm-theory.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(RepeatableBits);

/// All NaNs count alike.
template <class Real>
void Record(const std::string& name, std::vector<Real> values, NamedHashes* hashes) {
  for (Real& value : values) value = std::isnan(value) ? portable::kNan<Real> : value;
  AddToHash(values, &HashFor<Real>(name, hashes));
}

/// Each call gets seeded operands, of which a, b and y have one shape, and its outputs are hashed.
template <class Real>
class Calls {
 public:
  Calls(int32 rows, int32 cols, Margins margins, NamedHashes* hashes)
      : rows_(rows),
        cols_(cols),
        hashes_(hashes),
        frames_{{rows, cols, margins}, {rows, cols, margins}, {rows, cols, margins}},
        a_(frames_[0].view),
        b_(frames_[1].view),
        y_(frames_[2].view),
        start_(SeededMatrix<Real>(rows, cols, 3)),
        row_(CuMatrix<Real>(SeededMatrix<Real>(1, cols, 4)).Row(0)),
        column_(CuMatrix<Real>(SeededMatrix<Real>(1, rows, 5)).Row(0)) {
    Matrix<Real> first = SeededMatrix<Real>(rows, cols, 1);
    first(0, 0) = -0.0F;
    first(0, 1) = 0;
    first(0, 2) = std::numeric_limits<Real>::denorm_min();
    a_.CopyFromMat(first);
    b_.CopyFromMat(SeededMatrix<Real>(rows, cols, 2));
  }

  void RunAll() {
    Elementwise();
    Layers();
    Totals();
    Products();
    Indexing();
  }

 private:
#define CUMATRIX_INTO_Y(...) IntoY(#__VA_ARGS__, [&] { __VA_ARGS__; })
#define CUMATRIX_INTO(start, call)         \
  {                                        \
    auto out = start;                      \
    out.call;                              \
    Record(#call, ValuesOf(out), hashes_); \
  }
#define CUMATRIX_NUMBER(...) Record<Real>(#__VA_ARGS__, {static_cast<Real>(__VA_ARGS__)}, hashes_)

  void IntoY(const char* name, const std::function<void()>& call) {
    y_.CopyFromMat(start_);
    call();
    Record(name, ValuesOf(y_), hashes_);
  }

  void Elementwise() {
    CUMATRIX_INTO_Y(y_.Add(0.3F), y_.Scale(0.7F), y_.InvertElements());
    CUMATRIX_INTO_Y(y_.MulElements(a_), y_.DivElements(b_));
    CUMATRIX_INTO_Y(y_.SetZero(), y_.Max(a_));
    CUMATRIX_INTO_Y(y_.SetZero(), y_.Min(a_));
    CUMATRIX_INTO_Y(y_.Floor(a_, 0));
    CUMATRIX_INTO_Y(y_.Ceiling(a_, 0));
    CUMATRIX_INTO_Y(y_.Heaviside(a_));
    CUMATRIX_INTO_Y(y_.Exp(a_));
    CUMATRIX_INTO_Y(y_.ExpLimited(a_, -1, 1));
    CUMATRIX_INTO_Y(y_.ExpSpecial(a_));
    CUMATRIX_INTO_Y(y_.Log(a_));
    for (const Real power : {-1.0F, 0.5F, 1.7F, 2.0F, 3.0F, 5.0F, -6.5F}) {
      CUMATRIX_INTO_Y(y_.Pow(a_, power));
      CUMATRIX_INTO_Y(y_.PowAbs(a_, power, true));
    }
    CUMATRIX_INTO_Y(y_.AddMat(0.3F, a_));
    CUMATRIX_INTO_Y(y_.AddMat(0.3F, CuMatrix<Real>(a_, kTrans), kTrans));
    CUMATRIX_INTO_Y(y_.AddMatMatElements(0.3F, a_, b_, 0.7F));
    CUMATRIX_INTO_Y(y_.SetMatMatDivMat(a_, b_, start_));
    CUMATRIX_INTO_Y(y_.AddVecToRows(0.3F, row_, 0.7F), y_.AddVecToCols(0.3F, column_, 0.7F));
    CUMATRIX_INTO_Y(y_.AddVecVec(0.3F, column_, row_));
    CUMATRIX_INTO_Y(y_.MulRowsVec(column_), y_.MulColsVec(row_), y_.DivRowsVec(column_));
    CUMATRIX_INTO_Y(y_.AddDiagVecMat(0.3F, column_, a_, kNoTrans, 0.7F));
    CUMATRIX_INTO_Y(y_.AddMatDiagVec(0.3F, a_, kNoTrans, row_, 0.7F));
    CUMATRIX_INTO(CuMatrix<Real>(1, cols_), AddMatBlocks(0.3F, a_));
    CUMATRIX_INTO(row_, AddVecDivVec(0.3F, a_.Row(0), b_.Row(0), 0.7F));
    CUMATRIX_INTO_Y(expr::Evaluate(&y_, a_ - expr::Mean(expr::Exp(a_) / b_)));
  }

  void Layers() {
    CUMATRIX_INTO_Y(y_.Sigmoid(a_), y_.DiffSigmoid(y_, b_));
    CUMATRIX_INTO_Y(y_.Tanh(a_), y_.DiffTanh(y_, b_));
    CUMATRIX_INTO_Y(y_.SoftHinge(a_));
    CUMATRIX_INTO_Y(y_.ParametricRelu(a_, row_, b_.Row(0)));
    CUMATRIX_INTO_Y(y_.DiffParametricRelu(a_, b_, row_, b_.Row(0)));
    CUMATRIX_INTO_Y(y_.SoftMaxPerRow(a_));
    CUMATRIX_INTO_Y(y_.LogSoftMaxPerRow(a_));
    CUMATRIX_INTO_Y(y_.DiffSoftmaxPerRow(a_, b_));
    CUMATRIX_INTO_Y(y_.DiffLogSoftmaxPerRow(a_, b_));
    CUMATRIX_INTO_Y(cu::NormalizePerRow(a_, 0.7F, false, &y_));
    CUMATRIX_INTO_Y(cu::DiffNormalizePerRow(a_, b_, 0.7F, false, &y_));
    CUMATRIX_INTO_Y(y_.ApplySoftMax());
    CUMATRIX_INTO(row_, ApplyLogSoftMax());
    const CuMatrix<Real> groups(SeededMatrix<Real>(rows_, cols_ / 2, 6));
    CUMATRIX_INTO(groups, GroupMax(a_));
    for (const Real power : {1.0F, 2.0F, 2.5F}) {
      CUMATRIX_INTO(groups, GroupPnorm(a_, power));
      CUMATRIX_INTO_Y(y_.DiffGroupPnorm(a_, groups, groups, power));
    }

    const int32 cells = cols_ / 5;
    const CuMatrix<Real> peepholes(SeededMatrix<Real>(3, cells, 7));
    CuMatrix<Real> output(rows_, 2 * cells), input_diff(rows_, 5 * cells), peephole_diff(3, cells),
        repairs(5, cells);
    CuMatrix<double> values(5, cells), slopes(5, cells);
    cu::ComputeLstmNonlinearity(a_.ColRange(0, 5 * cells), peepholes, &output);
    cu::BackpropLstmNonlinearity(a_.ColRange(0, 5 * cells), peepholes, output,
                                 CuMatrix<double>(5, cells), CuVector<Real>(10), 1, &input_diff,
                                 &peephole_diff, &values, &slopes, &repairs);
    for (const auto* matrix : {&output, &input_diff, &peephole_diff})
      Record("LSTM", ValuesOf(*matrix), hashes_);
    for (const auto* matrix : {&values, &slopes}) Record("LSTM sums", ValuesOf(*matrix), hashes_);
  }

  void Totals() {
    CUMATRIX_NUMBER(a_.Sum());
    CUMATRIX_NUMBER(a_.Max() - a_.Min());
    CUMATRIX_NUMBER(a_.Mean());
    CUMATRIX_NUMBER(a_.Variance());
    CUMATRIX_NUMBER(a_.FrobeniusNorm());
    CUMATRIX_NUMBER(a_.LogSumExp());
    CUMATRIX_NUMBER(a_.LogSumExp(2));
    CUMATRIX_NUMBER(a_.Trace(false));
    CUMATRIX_NUMBER(TraceMatMat(a_, b_, kTrans));
    CUMATRIX_NUMBER(TraceMatMat(a_, CuMatrix<Real>(b_, kTrans)));
    CUMATRIX_NUMBER(VecVec(row_, a_.Row(0)));
    CUMATRIX_NUMBER(VecMatVec(column_, a_, row_));
    CUMATRIX_NUMBER(row_.Norm(1));
    CUMATRIX_NUMBER(row_.Norm(2.5F));
    y_.PowAbs(b_, 1);
    CUMATRIX_NUMBER(y_.Row(0).SumLog());
    CUMATRIX_INTO(row_, AddRowSumMat(0.3F, a_, 0.7F));
    CUMATRIX_INTO(column_, AddColSumMat(0.3F, a_, 0.7F));
    CUMATRIX_INTO(column_, AddMatVec(0.3F, a_, kNoTrans, row_, 0.7F));
    CUMATRIX_INTO(row_, AddMatVec(0.3F, a_, kTrans, column_, 0.7F));
    CUMATRIX_INTO(column_, AddDiagMat2(0.3F, a_, kNoTrans, 0.7F));
    CUMATRIX_INTO(row_, AddDiagMat2(0.3F, a_, kTrans, 0.7F));
    CUMATRIX_INTO(column_, AddDiagMatMat(0.3F, a_, kNoTrans, b_, kTrans, 0.7F));
    CUMATRIX_INTO(row_, AddDiagMatMat(0.3F, a_, kTrans, b_, kNoTrans, 0.7F));
    CUMATRIX_INTO(column_, MeanPerRow(a_));
    CUMATRIX_INTO(row_, MeanPerCol(a_));
    CUMATRIX_INTO(column_, VariancePerRow(a_));
    CUMATRIX_INTO(row_, VariancePerCol(a_));
    CUMATRIX_INTO_Y(y_.CumSumPerRow(a_));
    CUMATRIX_INTO_Y(y_.CumSumPerCol(a_));
    CUMATRIX_INTO_Y(y_.SortPerRow(a_));
    CUMATRIX_INTO(CuMatrix<Real>(rows_, 2), QuantilesPerRow(a_, {0.3, 0.7}));
  }

  void Products() {
    // The shorter side is that of the square results.
    const MatrixTransposeType left = rows_ < cols_ ? kNoTrans : kTrans,
                              right = rows_ < cols_ ? kTrans : kNoTrans;
    const int32 side = std::min(rows_, cols_);
    const CuMatrix<Real> square(SeededMatrix<Real>(side, side, 8));
    CUMATRIX_INTO(square, AddMatMat(0.3F, a_, left, b_, right, 0.7F));
    CUMATRIX_INTO(square, SymAddMat2(0.3F, a_, left, 0.7F));
    CUMATRIX_INTO(square, AddMatMatMat(0.3F, square, kTrans, a_, left, b_, right, 0.7F));
    CUMATRIX_NUMBER(TraceMatMatMat(square, kNoTrans, a_, left, b_, right));

    CuSpMatrix<Real> gram(side);
    gram.AddMat2(1, a_, left, 0);
    CuVector<Real> line(square.Row(0));
    CUMATRIX_INTO(line, AddSpVec(0.3F, gram, square.Row(1), 0.7F));
    CUMATRIX_INTO(square, AddSpMat(0.3F, gram, square, kNoTrans, 0.7F));
    CUMATRIX_NUMBER(TraceSpSp(gram, gram));
    CuTpMatrix<Real> factor(side);
    factor.Cholesky(gram);
    CUMATRIX_INTO(square, CopyFromTp(factor));
    CUMATRIX_INTO(square, SolveLinear(CuMatrix<Real>(gram), square));
    gram.Invert();
    CUMATRIX_INTO(square, CopyFromSp(gram));

    Matrix<Real> thinned(square);
    thinned.ApplyFloor(0);
    const CuSparseMatrix<Real> sparse((SparseMatrix<Real>(thinned)));
    CUMATRIX_INTO(square, AddSmatMat(0.3F, sparse, kTrans, square, 0.7F));
    CUMATRIX_INTO(square, AddMatSmat(0.3F, square, sparse, kNoTrans, 0.7F));
    CUMATRIX_NUMBER(TraceMatSmat(square, sparse) + sparse.Sum() + sparse.FrobeniusNorm());
  }

  void Indexing() {
    std::vector<int32> few_rows(rows_);
    std::vector<Int32Pair> row_ranges(rows_), col_ranges(cols_);
    std::vector<MatrixElement<Real>> elements;
    for (int32 r = 0; r < rows_; ++r) {
      few_rows[r] = r * 7 % 3;
      row_ranges[r] = {r, std::min(rows_, r + 9)};
      elements.push_back({r % 2, r % 3, 1 / static_cast<Real>(r + 3)});
    }
    for (int32 c = 0; c < cols_; ++c) col_ranges[c] = {c, std::min(cols_, c + 9)};
    const CuArray<int32> targets(few_rows);
    CUMATRIX_INTO_Y(a_.AddToRows(0.3F, targets, &y_));
    CUMATRIX_INTO_Y(y_.AddRows(0.3F, a_, targets));
    CUMATRIX_INTO_Y(y_.AddToElements(0.3F, targets));
    CUMATRIX_INTO_Y(y_.AddElements(0.3F, elements));
    CUMATRIX_INTO_Y(y_.AddRowRanges(a_, CuArray<Int32Pair>(row_ranges)));
    CUMATRIX_INTO_Y(y_.SumColumnRanges(a_, CuArray<Int32Pair>(col_ranges)));
  }

  int32 rows_, cols_;
  NamedHashes* hashes_;
  Framed<Real> frames_[3];
  CuSubMatrix<Real>&a_, &b_, &y_;
  const CuMatrix<Real> start_;
  const CuVector<Real> row_, column_;
};

TEST_P(RepeatableBits, OfEveryCallOnSeededShapes) {
  const CuRepeatable scope;
  int32 turn = OnGpu() ? 1 : 0;
  ExpectRecordedHashes("repeatable-call-hashes.txt", {1, 7}, [&](NamedHashes* hashes) {
    for (const auto& [rows, cols] :
         {std::pair(3, 6), {21, 40}, {1100, 12}, {5, 1300}, {3, 23000}}) {
      const Margins margins = kMargins[++turn % 3];
      InBothPrecisions([&, r = rows, c = cols]<class Real>(Real) {
        Calls<Real>(r, c, margins, hashes).RunAll();
      });
    }
  });
}

/// Two layers and a softmax learn which of the first four inputs is largest.
class Network {
 public:
  Network() {
    rand_.AddGaussNoise(&first_, 0.3F);
    rand_.AddGaussNoise(&second_, 0.3F);
  }

  /// Gives the mean log probability of the right answers.
  float Step() {
    CuMatrix<float> x(kBatch, kInputs), hidden(kBatch, kHidden), normal(kBatch, kHidden),
        y(kBatch, kClasses), diff(kBatch, kHidden), hidden_diff(kBatch, kHidden);
    rand_.RandGaussian(&x);
    CuArray<int32> labels;
    x.ColRange(0, kClasses).FindRowMaxId(&labels);
    hidden.CopyRowsFromVec(bias_);
    hidden.AddMatMat(1, x, kNoTrans, first_, kTrans, 1);
    hidden.Tanh(hidden);
    cu::NormalizePerRow(hidden, 1, false, &normal);
    y.AddMatMat(1, normal, kNoTrans, second_, kTrans, 0);
    y.ApplySoftMaxPerRow();

    CuVector<float> log_probs;
    y.DiffXent(labels, &log_probs);
    diff.AddMatMat(1, y, kNoTrans, second_, kNoTrans, 0);
    cu::DiffNormalizePerRow(hidden, diff, 1, false, &hidden_diff);
    hidden_diff.DiffTanh(hidden, hidden_diff);
    const float rate = -0.02F / std::max(1.0F, hidden_diff.FrobeniusNorm());
    second_.AddMatMat(rate, y, kTrans, normal, kNoTrans, 1);
    first_.AddMatMat(rate, hidden_diff, kTrans, x, kNoTrans, 1);
    bias_.AddRowSumMat(rate, hidden_diff);
    return log_probs.Sum() / kBatch;
  }

  std::vector<float> Weights() const { return ValuesOf(first_); }

 private:
  static constexpr int32 kBatch = 30, kInputs = 9, kHidden = 26, kClasses = 4;
  CuRand<float> rand_{1};
  CuMatrix<float> first_{kHidden, kInputs}, second_{kClasses, kHidden};
  CuVector<float> bias_{kHidden};
};

void RecordNetwork(NamedHashes* hashes) {
  const CuRepeatable scope;
  Network network;
  std::vector<float> scores(1000);
  for (float& score : scores) score = network.Step();
  EXPECT_GT(std::accumulate(scores.end() - 100, scores.end(), 0.0) / 100, -0.3);
  Record("network's scores", scores, hashes);
  Record("network's weights", network.Weights(), hashes);
}

void RecordRbm(const std::string& name, std::optional<RbmMethod> method, RbmUnits units,
               RbmUnits hidden, NamedHashes* hashes) {
  Matrix<float> data = SeededMatrix<float>(200, 70, 1);
  data.AddVecToCols(2, SeededMatrix<float>(1, 200, 2).Row(0));
  if (units == RbmUnits::kBernoulli) data.Sigmoid(data);
  if (units == RbmUnits::kSpin || units == RbmUnits::kCategorical) {
    data.ApplyHeaviside();
    data.Scale(2);
    data.Add(-1);
  }
  RbmFitOptions options;
  options.seed = 3;
  options.num_hidden = 30;
  options.num_epochs = 5;
  options.visible_units = units;
  options.hidden_units = hidden;
  options.method = method;
  options.batch_size = 20;
  options.num_temperatures = 3;
  const RbmFit fit = FitRbm(data, options);
  Record(name + " weights", ValuesOf(fit.model.Weights()), hashes);
  Record(name + " biases", ValuesOf(fit.model.HiddenBias()), hashes);
  const RbmReport& last = fit.status.reports.back();
  Record<double>(name + " report",
                 {last.reconstruction_error, last.pseudo_log_likelihood, last.free_energy_gap,
                  last.log_likelihood},
                 hashes);

  RbmSampleOptions sampling;
  sampling.seed = 4;
  sampling.num_samples = 9;
  sampling.num_sweeps = 10;
  sampling.num_temperatures = 2;
  sampling.means = true;
  Record(name + " samples", ValuesOf(SampleRbm(fit.model, sampling).rows), hashes);
  RbmLikelihoodOptions scoring;
  scoring.seed = 5;
  scoring.num_runs = 10;
  scoring.num_temperatures = 300;
  for (const LogZMethod way : {LogZMethod::kAis, LogZMethod::kReverseAis}) {
    scoring.method = way;
    Record<double>(
        name + " likelihood",
        {MeasureRbmLikelihood(fit.model, data, scoring).value_or(RbmLikelihood{}).log_likelihood},
        hashes);
  }
}

void RecordRotatedSwarm(NamedHashes* hashes) {
  SwarmProblem<double> problem;
  problem.function = SwarmFunction::kRastrigin;
  problem.lower.Resize(40);
  problem.upper.Resize(40);
  problem.lower.Set(-5);
  problem.upper.Set(5);
  problem.rotation = RandomSwarmRotation(40, 1);
  SwarmSearchOptions options;
  options.seed = 1;
  options.limits.iterations = 30;
  SwarmSearch<double> search(problem, options);
  search.Run();
  Record("rotated swarm", ValuesOf(search.State().PersonalBestValues()), hashes);
}

// RBMs and swarms need no scope, and are the same within one.
TEST_P(RepeatableBits, OfWholePrograms) {
  bool is_in_scope = OnGpu();
  ExpectRecordedHashes("repeatable-program-hashes.txt", {1, 7}, [&](NamedHashes* hashes) {
    RecordNetwork(hashes);
    const CuRepeatable scope(is_in_scope = !is_in_scope);
    using enum RbmUnits;
    RecordRbm("CD", RbmMethod::kCd, kBernoulli, kBernoulli, hashes);
    RecordRbm("PCD", RbmMethod::kPcd, kBernoulli, kBernoulli, hashes);
    RecordRbm("PT", RbmMethod::kPt, kBernoulli, kBernoulli, hashes);
    RecordRbm("Gaussian PT", RbmMethod::kPt, kGaussian, kBernoulli, hashes);
    RecordRbm("Gaussian Adam", {}, kGaussian, kSpin, hashes);
    RecordRbm("spin Adam", {}, kSpin, kCategorical, hashes);
    RecordRbm("categorical Adam", {}, kCategorical, kDrelu, hashes);
    Record<double>("exact log Z", {ExactLogZ(RandomRbm(9, 50, 0.5F, 1))}, hashes);
    RecordRotatedSwarm(hashes);
  });
}

}  // namespace
}  // namespace kaldi::test
