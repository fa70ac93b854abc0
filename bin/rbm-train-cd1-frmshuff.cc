#include <cmath>

#include "bin/support/rbm-files.h"
#include "cudamatrix/rbm/feature-transform.h"
#include "kernels/random/stream.h"
#include "util/kaldi-io.h"
#include "util/tables/specifiers.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Trains an RBM by CD-1 on shuffled frames, with Kaldi's options and update rule.\n"
    "\n"
    "Usage: rbm-train-cd1-frmshuff [options] MODEL-IN FEATURES MODEL-OUT\n"
    "  e.g. rand-matrix --dist=bernoulli --rows=200 --cols=16 ark:bits.ark &&\n"
    "         rbm-train --hidden=8 --epochs=1 --require-gain=false ark:bits.ark first.rbm &&\n"
    "         rbm-train-cd1-frmshuff --num-iters=20 first.rbm ark:bits.ark trained.rbm\n";

struct Request {
  KaldiCd1Options rule;
  FileOptions files{ArrayReadOptions::kAny, Precision::kFloat};
  int32 randomizer_size = 32768, seed = 777, num_iters = 1, max_frames = 6000;
  int32 loss_report_frames = 1800000;
  bool binary = false;
  std::string feature_transform, use_gpu = "optional";

  void Register(ParseOptions* options) {
    rule.Register(options);
    files.RegisterReading(options);
    options->Register("randomizer-size", &randomizer_size, "Shuffle once there are more frames");
    options->Register("randomizer-seed", &seed,
                      "The same seed gives the same model on the same device");
    options->Register("seed", &seed, "The same as --randomizer-seed");
    options->Register("num-iters", &num_iters, "Passes over the features");
    options->Register("max-frames", &max_frames, "Skip an utterance that is longer");
    options->Register("loss-report-frames", &loss_report_frames, "Log this often; with 0, never");
    options->Register("feature-transform", &feature_transform, "An nnet1 file to apply first");
    options->Register("binary", &binary, "Write the model in binary");
    options->Register("use-gpu", &use_gpu, "yes, no, optional or wait");
  }
};

class Training {
 public:
  Training(const Request& request, const Rbm& model)
      : request_(request),
        columns_(model.Columns()),
        trainer_(model, request.rule, StreamKey(request.seed, 0)),
        shuffler_(request.rule.minibatch_size, model.NumVisible(), StreamKey(request.seed, 1)) {
    if (request.feature_transform.empty()) return;
    ReadKaldiObject(request.feature_transform, &transform_);
    if (transform_.NumOutputs() != 0 && transform_.NumOutputs() != model.NumVisible()) {
      CUMATRIX_THROW << "--feature-transform gives " << transform_.NumOutputs()
                     << " values, and the model has " << model.NumVisible() << " visible units";
    }
  }

  void Pass(const std::string& features) {
    VisitArrays(features, request_.files.read, [&](const std::string& key, StoredArray* array) {
      if (array->NumRows() == 0) return;
      if (array->NumRows() > request_.max_frames) {
        KALDI_WARN << EntryPrefix(key) << "skipping " << array->NumRows()
                   << " frames, which is more than --max-frames";
        return;
      }
      WithContext(PlaceOf(features, key), [&] {
        FollowNames(array, transform_.NumInputs() == 0 ? &columns_.names : &feature_names_, nullptr,
                    OtherNames::kAreAnError);
        Add(&array->As<float>());
      });
      if (shuffler_.NumFrames() > request_.randomizer_size) Train();
    });
    Train();
  }

  Rbm Finish() const {
    const int64 frames = trainer_.NumFrames();
    if (frames == 0) {
      CUMATRIX_THROW_AS(TooFewItems)
          << "the features do not fill one minibatch; see --minibatch-size and --max-frames";
    }
    Rbm model = trainer_.Model();
    model.SetColumns(columns_);
    const double loss = trainer_.TotalLoss() / static_cast<double>(frames);
    if (!std::isfinite(loss + model.Weights().LargestAbsElem()))
      CUMATRIX_THROW << "training diverged; lower --learn-rate";
    // Kaldi's scripts look for this line.
    KALDI_LOG << "AvgLoss: " << loss << " (Mse), [RMS " << std::sqrt(loss / model.NumVisible())
              << ", frames " << frames << ']';
    return model;
  }

 private:
  void Add(Matrix<float>* features) {
    const Rbm& model = trainer_.Model();
    if (transform_.NumInputs() == 0) {
      CheckRbmData(*features, model.NumVisible(), model.VisibleUnits());
    } else if (features->NumCols() != transform_.NumInputs()) {
      CUMATRIX_THROW << "row 1 has " << features->NumCols()
                     << " values, and --feature-transform takes " << transform_.NumInputs();
    } else {
      CheckRbmData(*features, features->NumCols(), RbmUnits::kGaussian);
    }
    CuMatrix<float> frames(*features);
    transform_.Apply(&frames);
    if (transform_.NumInputs() != 0 && model.VisibleUnits() == RbmUnits::kBernoulli &&
        (frames.Min() < 0 || frames.Max() > 1)) {
      WithContext("after --feature-transform", [&] {
        CheckRbmData(Matrix<float>(frames), model.NumVisible(), RbmUnits::kBernoulli);
      });
    }
    if (!columns_.constants.empty()) KeepConstantsOf(Matrix<float>(frames), &columns_);
    DataToUnits(model, &frames);
    shuffler_.Add(frames);
  }

  void Train() {
    shuffler_.Drain([&](const CuMatrixBase<float>& batch) {
      trainer_.Step(batch);
      const int64 frames = trainer_.NumFrames() - reported_frames_;
      if (request_.loss_report_frames <= 0 || frames <= request_.loss_report_frames) return;
      const double total = trainer_.TotalLoss();
      KALDI_LOG << "The loss over the last " << frames << " frames is "
                << (total - std::exchange(reported_loss_, total)) / static_cast<double>(frames);
      reported_frames_ += frames;
    });
  }

  const Request& request_;
  RbmColumns columns_;
  Names feature_names_;  ///< Before a transform.
  KaldiCd1Trainer trainer_;
  FrameShuffler shuffler_;
  rbm::FeatureTransform transform_;
  int64 reported_frames_ = 0;
  double reported_loss_ = 0;
};

}  // namespace

int Main(int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  Request request;
  request.Register(&options);
  ReadWithRepeatable(&options, argc, argv);
  if (!HasArguments(options, 3)) return 1;
  request.rule.Check();
  CheckAtLeast("num-iters", request.num_iters, 1);
  CheckAtLeast("randomizer-size", request.randomizer_size, 1);
  std::string source = options.GetArg(2);
  if (IsTableSpecifier(source)) source = Rspecifier(source).rxfilename;
  if (request.num_iters > 1 && ClassifyRxfilename(source) == kStandardInput)
    CUMATRIX_THROW << "standard input can be read only once, so --num-iters must be 1";
  Output output;
  OpenForModel(options.GetArg(3), request.binary, &output);

  CuDevice::Instantiate().SelectGpuId(request.use_gpu);
  Training training(request, ReadRbm(options.GetArg(1)));
  for (int32 pass = 1; pass <= request.num_iters; ++pass) {
    KALDI_VLOG(1) << "Iteration " << pass << " of " << request.num_iters;
    training.Pass(options.GetArg(2));
  }
  training.Finish().Write(output.Stream(), request.binary);
  output.Close();
  return 0;
}

}  // namespace kaldi::tool
