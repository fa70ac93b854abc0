#include "cudamatrix/swarm/formula-gpu.h"

#include <mutex>

#include "cudamatrix/cu-dense-matrix.h"
#include "cudamatrix/swarm/formula-source.h"
#include "cudamatrix/swarm/gpu/generated.h"

namespace kaldi::internal::swarm {

template <class Real>
class GpuFormula {
 public:
  GpuFormula(const FormulaProgram& program, RowEvaluator<Real> on_cpu)
      : program_(program), source_(WriteFormulaSource(program)), on_cpu_(std::move(on_cpu)) {
    const Device& selected = CuTraits::DeviceForNewObjects();
    if (source_ && selected.IsGpu()) OperandsOn(selected);
  }

  void Evaluate(const Span<Real>& points, Real* values) {
    if (!source_ || !Kernels::Evaluate(source_->code, OperandsOn(*points.device), points, values))
      EvaluateThroughHost(points, values);
  }

  FlightLog<Real> Fly(const Flight<Real>& flight) {
    std::optional<FlightLog<Real>> log;
    if (source_)
      log = Kernels::Fly(source_->code, OperandsOn(*flight.move.positions.device), flight);
    return log ? *std::move(log) : FlyOnceInSteps(flight);
  }

 private:
  using Kernels = GeneratedObjective<Real>;

  struct Copy {
    Buffer constants;
    FormulaOperands<Real> operands{};
  };

  const FormulaOperands<Real>& OperandsOn(const Device& gpu) {
    const std::lock_guard lock(mutex_);
    auto found = copies_.find(gpu.GpuId());
    if (found == copies_.end()) found = copies_.emplace(gpu.GpuId(), CopyTo(gpu)).first;
    return found->second.operands;
  }

  Copy CopyTo(const Device& gpu) const {
    CheckNotCapturing(gpu, "the first use of a formula on a GPU");
    std::vector<Real> constants;
    const auto add = [&](double value, bool is_reciprocal) {
      const auto rounded = static_cast<Real>(value);
      constants.push_back(is_reciprocal ? fusion::QuickReciprocal(rounded) : rounded);
    };
    const auto end_quad = [&] {
      while (constants.size() % kQuad != 0) constants.push_back(constants.back());
    };
    for (const auto& [step, is_reciprocal] : source_->numbers)
      add(program_[step].Number(), is_reciprocal);
    end_quad();
    std::vector<size_t> starts;
    for (const auto& [step, is_reciprocal] : source_->columns) {
      starts.push_back(constants.size());
      for (const double value : program_.ColumnOf(step)) add(value, is_reciprocal);
      end_quad();
    }

    Copy copy{Buffer("a formula's data", gpu, {1, std::ssize(constants)}, sizeof(Real))};
    Real* const on_gpu = copy.constants.template As<Real>();
    const size_t bytes = constants.size() * sizeof(Real);
    if (bytes > 0) CopyBytes(gpu, CpuDevice(), {on_gpu, bytes, constants.data(), bytes, bytes, 1});
    FormulaOperands<Real>& operands = copy.operands;
    operands.dim = program_.Dim();
    operands.most_terms = program_.Weight();
    operands.lanes = LanesFor(program_.Weight());
    std::ranges::copy(source_->lengths, operands.lengths);
    std::copy_n(constants.begin(),
                std::min(source_->numbers.size(), std::size(operands.near_numbers)),
                operands.near_numbers);
    operands.numbers = on_gpu;
    for (size_t c = 0; c < starts.size(); ++c) operands.columns[c] = on_gpu + starts[c];
    return copy;
  }

  void EvaluateThroughHost(const Span<Real>& points, Real* values) const {
    CheckNotCapturing(*points.device, "a formula that has no kernel");
    const Storage<Real> copy("a formula", CpuDevice(), points.rows, points.cols);
    CopyBytes(copy.span, points);
    std::vector<Real> found(points.rows);
    CpuSteps<Real>::Evaluate(on_cpu_, copy.span, found.data());
    CopyBytes(Span<Real>{values, 1, points.rows, points.rows, points.device},
              HostSpan(found.data(), points.rows));
  }

  FlightLog<Real> FlyOnceInSteps(const Flight<Real>& flight) const {
    using Steps = GpuSteps<Real>;
    Move<Real> move = flight.move;
    const Device& gpu = *move.positions.device;
    const int32 rows = move.positions.rows, particles = flight.neighbourhoods.NumParticles();
    const Storage<int32> leaders("Swarm", gpu, 1, rows);
    const Storage<Real> values("Swarm", gpu, 1, rows);
    const FindLeader<Real> find{flight.neighbourhoods, move.keys, move.iteration,
                                flight.best_values, leaders.span.data};
    flight.neighbourhoods.IsGlobal() ? Steps::FindChampions(find, flight.num_swarms)
                                     : Steps::FindLeaders(find, rows);
    move.leaders = leaders.span.data;
    Steps::MoveAll(move);
    EvaluateThroughHost(move.positions, values.span.data);
    Steps::UpdateBests(move.positions, values.span.data, {move.bests, flight.best_values});

    std::vector<Real> bests(rows);
    CopyBytes(HostSpan(bests.data(), rows), Span<Real>{flight.best_values, 1, rows, rows, &gpu});
    FlightLog<Real> log;
    for (auto first = bests.begin(); first != bests.end(); first += particles)
      log.push_back(*std::min_element(first, first + particles));
    return log;
  }

  const FormulaProgram& program_;
  const std::optional<FormulaSource> source_;
  const RowEvaluator<Real> on_cpu_;
  std::mutex mutex_;
  std::map<int32, Copy> copies_;
};

template <class Real>
void AddFormulaForGpu(const FormulaProgram& program, FusedWork<Real>* work) {
  const auto formula = std::make_shared<GpuFormula<Real>>(program, work->on_cpu);
  work->evaluate_on_gpu = [formula](const Span<Real>& points, Real* values) {
    formula->Evaluate(points, values);
  };
  work->fly_on_gpu = [formula](const Flight<Real>& flight) { return formula->Fly(flight); };
}
template void AddFormulaForGpu(const FormulaProgram&, FusedWork<float>*);
template void AddFormulaForGpu(const FormulaProgram&, FusedWork<double>*);

}  // namespace kaldi::internal::swarm
