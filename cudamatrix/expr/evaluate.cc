#include "cudamatrix/expr/evaluate.h"

#include "cudamatrix/expr/evaluation.h"

namespace kaldi::expr {

using internal::fusion::Evaluation;

void Evaluate(const Target& target, const Expr& value, const Options& options) {
  const Assignment only{target, value};
  Evaluation({&only, 1}, options).Run(options);
}

void Evaluate(const std::vector<Assignment>& assignments, const Options& options) {
  Evaluation(assignments, options).Run(options);
}

double EvaluateNumber(const Expr& value, const Options& options) {
  if (value.ItsShape().Size() != 1)
    CUMATRIX_THROW << "EvaluateNumber: the shape " << value.ItsShape() << " is not one element";
  double number = 0;
  const internal::Span<double> on_host = internal::HostSpan(&number, 1);
  const internal::Device* const of_operands = NodeOf(value)->device;
  const internal::Device& device =
      of_operands != nullptr ? *of_operands : internal::CuTraits::DeviceForNewObjects();
  const internal::Storage<double> room("EvaluateNumber", device, device.IsGpu() ? 1 : 0, 1);
  CheckNotCapturing(device, "EvaluateNumber");
  const Assignment only{View(device.IsGpu() ? room.span : on_host), value};
  Evaluation({&only, 1}, options, true).Run(options);
  if (device.IsGpu()) CopyBytes(on_host, room.span);
  return number;
}

}  // namespace kaldi::expr
