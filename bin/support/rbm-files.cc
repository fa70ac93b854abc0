#include "bin/support/rbm-files.h"

#include "util/kaldi-io.h"
#include "util/words.h"

namespace kaldi::tool {

void RbmToolOptions::Register(ParseOptions* options) {
  RegisterSeed(options, &seed, "The same seed gives the same output on any device");
  RegisterWithoutSeed(options);
}

void RbmToolOptions::RegisterWithoutSeed(ParseOptions* options) {
  options->Register("use-gpu", &use_gpu, "yes, no, optional or wait");
  reading.Register(options);
}

Rbm ReadRbm(const std::string& rxfilename) {
  Rbm model;
  InputBase input(rxfilename, {FileKind::kObject, FileKind::kModel});
  WithContext(PrintableRxfilename(rxfilename), [&] {
    ReadObject(input, &model);
    input.Finish() ? input.Claim().NoteWhole() : KeepFromOutputs(rxfilename);  // As a checkpoint.
  });
  return model;
}

RbmBinarizing BinarizingNamed(const std::string& name,
                              const std::vector<std::string_view>& choices) {
  CheckChoice("binarize", name, choices);
  return name == "sample"      ? RbmBinarizing::kSample
         : name == "threshold" ? RbmBinarizing::kThreshold
                               : RbmBinarizing::kNone;
}

std::string WhyNotSampled(const Rbm& model) {
  const std::string fault = WhyImproper(model);
  return fault.empty() ? "" : fault + ". Train with --method=cd, or for longer at a lower rate";
}

void OpenForModel(const std::string& wxfilename, bool binary, Output* output,
                  FileKind::Contents contents) {
  CheckHoldsKaldiData(wxfilename, "a model");
  output->OpenOrThrow(wxfilename, binary, true, {FileKind::kObject, contents});
}

}  // namespace kaldi::tool
