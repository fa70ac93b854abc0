#include "python/native/generator.h"

#include <pthread.h>

#include <deque>
#include <set>
#include <sstream>

#include "cudamatrix/distribution-checks.h"
#include "cudamatrix/distribution-table.h"
#include "cudamatrix/expr/evaluate.h"
#include "cudamatrix/expr/text/builtins.h"
#include "cudamatrix/expr/types.h"
#include "matrix/random/generator.h"
#include "matrix/random/rule-checks.h"
#include "python/native/module.h"
#include "python/native/tensor.h"
#include "util/fresh-seed.h"

namespace kaldi::python {

namespace {

/// The GIL guards it.
std::set<SharedRand*>& LivingRands() {
  static auto* const living = new std::set<SharedRand*>;
  return *living;
}

}  // namespace

SharedRand::SharedRand(const RandOptions& options)
    : generator_(std::make_unique<internal::Generator>(options)) {
  [[maybe_unused]] static const int watching = pthread_atfork(nullptr, nullptr, UnlockAll);
  LivingRands().insert(this);
}

void SharedRand::UnlockAll() {
  for (SharedRand* rand : LivingRands()) new (&rand->mutex_) std::mutex;
}

SharedRand::~SharedRand() {
  LivingRands().erase(this);
  // A graph may be replayed after Python has dropped the generator, and would write to its state.
  if (generator_->IsInGraph()) [[maybe_unused]]
    const auto* const kept = generator_.release();
}

namespace {

using namespace internal;

/// A distribution of the table, and the draw of a formula that takes the same parameters.
class NamedDistribution {
 public:
  NamedDistribution(const std::string& in_table, const std::string& in_formulas)
      : entry_(EntryNamed(in_table)), builtin_(*fusion::BuiltinNamed(in_formulas)) {}

  /// False, with nothing done, unless the parameters are valid numbers and the strides suit.
  bool TryFill(SharedRand& shared, const nb::tuple& given, const Tensor& array) const {
    ParameterValues numbers{};
    for (size_t i = 0; i < given.size(); ++i) {
      const std::optional<double> number = NumberOf(given[i]);
      if (!number) return false;
      numbers.at(i) = *number;
    }
    const std::optional<Tensor> target = array.Flattest();
    const bool in_float = fusion::FitsFloat(array.ItsType());
    const bool gives_counts =
        entry_.range == Distribution::kWholeNumbers || entry_.ids[0] == DistributionId::kBernoulli;
    if (!target || !(array.HoldsReals() || gives_counts)) return false;
    if (!(in_float ? Allows<float>(numbers) : Allows<double>(numbers))) return false;
    Run(array.ItsPlace(), [&] {
      const expr::View view = target->AsTarget();
      if (!HasPlainFill(view))
        return shared.With(
            [&](CuRand<double>& rand) { expr::Evaluate(view, Draw(numbers), &rand); });
      if (!array.HoldsReals()) {
        return shared.With([&](CuRand<double>& rand) {
          FillCounts(GeneratorOf(&rand), entry_.ids[0], target->AsSpan<int64>(),
                     std::span(ParametersOf<double>(numbers).data(), entry_.rules.size()));
        });
      }
      WithRealOf(array, [&]<class Real>(Real) {
        shared.With<Real>([&](CuRand<Real>& rand) { Fill(rand, target->AsSpan<Real>(), numbers); });
      });
    });
    return true;
  }

  /// The same for an array that Python has not looked at, and so also false if it may be too narrow
  /// for the counts.
  bool TryFillArray(SharedRand& shared, const nb::tuple& given, nb::handle out,
                    const Lender& lender) const {
    const std::optional<Tensor> array = lender.TryToWrite(out);
    if (!array) return false;
    const bool holds_any_draw = entry_.range != Distribution::kWholeNumbers ||
                                array->ItsType() == expr::Type::kInt64 ||
                                array->ItsType() >= expr::Type::kFloat;
    return holds_any_draw && TryFill(shared, given, *array);
  }

  /// Each is a number, or a fold of reals on the host. Folds have one shape, unless they are rows.
  void Check(const std::vector<std::string>& labels, const nb::list& given, bool in_float) const {
    const CuScope host(CuScope::kCpu);  // An objective may call this within a GPU's scope.
    std::deque<SubMatrix<float>> floats;
    std::deque<SubMatrix<double>> doubles;
    std::vector<HostParameter> parameters;
    for (const nb::handle parameter : given) {
      const std::string& label = labels.at(parameters.size());
      if (!nb::isinstance<Tensor>(parameter)) {
        parameters.emplace_back(label, nb::cast<double>(parameter));
      } else if (const auto& tensor = nb::cast<const Tensor&>(parameter);
                 tensor.ItsType() == expr::Type::kFloat) {
        parameters.emplace_back(label, floats.emplace_back(tensor.AsSpan<float>()));
      } else {
        parameters.emplace_back(label, doubles.emplace_back(tensor.AsSpan<double>()));
      }
    }
    const auto check = in_float ? CheckParameterValues<float> : CheckParameterValues<double>;
    Run(kHost, [&] { check(DistributionNamed(entry_.name), parameters, "a dtype of 64 bits"); });
  }

 private:
  template <class Real>
  bool Allows(const ParameterValues& numbers) const {
    for (size_t i = 0; i < entry_.rules.size(); ++i) {
      const Rule& rule = entry_.rules[i];
      if (!Suits<Real>(rule.domain, numbers[i])) return false;
      if (rule.is_at_least_previous && numbers[i] < numbers[i - 1]) return false;
    }
    return entry_.AllowsTogether(numbers);
  }

  bool AreDefaults(const ParameterValues& numbers) const {
    return std::equal(entry_.defaults.begin(), entry_.defaults.end(), numbers.begin());
  }

  /// A formula gives the same values, for any type and in one pass, but it takes longer to start.
  bool HasPlainFill(const expr::View& target) const {
    const expr::Shape& shape = target.ItsShape();
    if (std::max({shape.rows, shape.cols, target.Stride()}) > INT32_MAX) return false;
    if (target.ItsType() == expr::Type::kInt64) return !TakesEngineWords(entry_.ids[0]);
    return target.ItsType() >= expr::Type::kFloat && entry_.ids[0] != DistributionId::kBernoulli;
  }

  template <class Real>
  static std::array<RandParameter<Real>, kMostDistributionParameters> ParametersOf(
      const ParameterValues& numbers) {
    return {numbers[0], numbers[1], numbers[2], numbers[3]};
  }

  template <class Real>
  void Fill(CuRand<Real>& rand, const Span<Real>& target, const ParameterValues& numbers) const {
    const std::array all = ParametersOf<Real>(numbers);
    const std::span parameters(all.data(), entry_.rules.size());
    if (entry_.call != nullptr)
      return FillElements<Real>(GeneratorOf(&rand), entry_.ids[0], target, parameters);
    CuSubMatrix<Real> matrix(target);
    std::get<DistributionEntry::Fill<Real>>(entry_.fill)(rand, &matrix,
                                                         {parameters.begin(), parameters.end()});
  }

  expr::Expr Draw(const ParameterValues& numbers) const {
    if (entry_.ids[0] == DistributionId::kInteger) return expr::Integer(numbers[0], numbers[1]);
    std::array<fusion::Meaning, kMostDistributionParameters> meanings;
    fusion::Passed passed{};
    // A standard normal or uniform needs no scaling.
    const size_t count = AreDefaults(numbers) ? builtin_.required : entry_.rules.size();
    for (size_t i = 0; i < count; ++i) passed[i] = &(meanings[i] = expr::Expr(numbers[i]));
    return builtin_.make(passed).AsExpr();
  }

  const DistributionEntry& entry_;
  const fusion::Builtin& builtin_;
};

/// The bounds are the bits of two 64-bit integers of the target's type.
void FillWide(SharedRand& shared, const Tensor& array, uint64 low, uint64 high) {
  Run(array.ItsPlace(), [&] {
    const Span<int64> target = array.AsSpan<int64>();
    shared.With([&](CuRand<double>& rand) {
      FillLongIntegers(GeneratorOf(&rand), target, static_cast<int64>(low),
                       static_cast<int64>(high));
    });
  });
}

template <class Use>
auto Using(SharedRand& shared, const Use& use) {
  return Run(kHost, [&] { return shared.With(use); });
}

}  // namespace

void BindGenerator(nb::module_& module) {
  using Rand = CuRand<double>;
  nb::class_<SharedRand>(module, "Rand")
      .def("__init__",
           [](SharedRand* self, uint64 seed, const std::string& engine) {
             new (self) SharedRand({seed, RandEngineFromName(engine)});
           })
      .def_prop_ro("options",
                   [](SharedRand& self) {
                     return Using(self, [](Rand& rand) {
                       return std::tuple(rand.Options().seed, RandEngineName(rand.Options().engine),
                                         GeneratorOf(&rand).FirstElement());
                     });
                   })
      .def("set_first_element",
           [](SharedRand& self, int64 index) {
             Using(self, [&](Rand& rand) { rand.SetFirstElement(index); });
           })
      .def("save",
           [](SharedRand& self) {
             std::ostringstream os;
             Using(self, [&](Rand& rand) { rand.Write(os, true); });
             return BytesOf(os.view());
           })
      .def("restore",
           [](SharedRand& self, const nb::bytes& saved) {
             std::istringstream is(StringOf(saved));
             Using(self, [&](Rand& rand) { rand.Read(is, true); });
           })
      .def("fill_wide", FillWide);
  nb::class_<NamedDistribution>(module, "Distribution")
      .def(nb::init<const std::string&, const std::string&>())
      .def("try_fill", &NamedDistribution::TryFill)
      .def("try_fill_array", &NamedDistribution::TryFillArray)
      .def("check", &NamedDistribution::Check);
  module.def("fresh_seed", FreshSeed);
  module.def("child_seed", ChildSeed);
}

}  // namespace kaldi::python
