#include <sstream>

#include "cudamatrix/rbm/rbm-lib.h"
#include "python/native/module.h"
#include "python/native/tensor.h"
#include "util/kaldi-io.h"

namespace kaldi::python {
namespace {

/// Python keeps a model as the bytes of its file, and puts a copy in each place that needs one.
struct PlacedRbm {
  Place place;
  Rbm model;
};

std::string Saved(const Rbm& model) {
  std::ostringstream os;
  model.Write(os, true);
  return std::move(os).str();
}

PlacedRbm Restored(const nb::bytes& saved, const Place& place) {
  std::istringstream is(StringOf(saved));
  return Run(place, [&] {
    PlacedRbm placed{place, {}};
    placed.model.Read(is, true);
    return placed;
  });
}

Matrix<float> HostCopy(const Tensor& rows) {
  return Run(rows.ItsPlace(),
             [&] { return Matrix<float>(CuSubMatrix<float>(rows.AsSpan<float>())); });
}

RbmFitOptions FitOptionsOf(const Settings& settings) {
  RbmFitOptions options;
  settings.Take("n_components", &options.num_hidden);
  for (const auto& [name, units] :
       {std::pair("visible", &options.visible_units), {"hidden", &options.hidden_units}}) {
    std::string kind = "auto";
    settings.Take(name, &kind);
    if (kind != "auto")
      *units = internal::WithContext(name, [&] { return RbmUnitsFromName(kind); });
  }
  settings.Take("hidden_states", &options.hidden_states);
  settings.Take("learn_variance", &options.learn_variance);
  settings.Choose<RbmOptimizer>("optimizer", {"momentum", "adam"}, &options.optimizer);
  settings.Take("l1_penalty", &options.l1_penalty);
  settings.Take("keep_best", &options.keep_best);
  settings.Take("standardize", &options.standardize);
  settings.Choose<RbmMethod>("method", {"cd", "pcd", "pt"}, &options.method);
  settings.Choose<RbmBinarizing>("binarize", {"sample", "threshold", "none"}, &options.binarizing);
  settings.Take("batch_size", &options.batch_size);
  settings.Take("gibbs_steps", &options.gibbs_steps);
  settings.Take("momentum", &options.momentum);
  settings.Take("weight_decay", &options.weight_decay);
  settings.Take("n_iter", &options.num_epochs);
  settings.Take("learning_rate", &options.learn_rate);
  settings.Take("validation_fraction", &options.held_out_share);
  settings.Take("random_state", &options.seed);
  settings.Take("checkpoint", &options.checkpoint.path);
  settings.Take("ranks", &options.ranks);
  return options;
}

/// The model, the seed, the reports, and whether it beats independent units.
nb::tuple Fit(const Place& place, const Tensor& rows, const Tensor* weights,
              const std::vector<std::string>& names,
              const std::vector<std::vector<std::string>>& alphabets, const nb::dict& given) {
  const RbmFitOptions options = FitOptionsOf(Settings(given));
  RbmFitData data{HostCopy(rows), {}, names};
  if (weights != nullptr) data.weights = HostCopy(*weights).Row(0);
  data.alphabets = alphabets;
  const auto [saved, status] = Run(place, [&] {
    const RbmFit fit = FitRbm(std::move(data), options, kUntilInterrupted);
    internal::ThrowIfInterrupted();
    return std::pair(Saved(fit.model), fit.status);
  });
  nb::list reports;
  for (const RbmReport& report : status.reports) {
    nb::dict scores;
    scores["epoch"] = report.epoch;
    scores["reconstruction_error"] = report.reconstruction_error;
    scores["held_out_reconstruction_error"] = report.held_out_reconstruction_error;
    scores["pseudo_log_likelihood"] = report.pseudo_log_likelihood;
    scores["held_out_pseudo_log_likelihood"] = report.held_out_pseudo_log_likelihood;
    scores["free_energy_gap"] = report.free_energy_gap;
    scores["log_likelihood"] = report.log_likelihood;
    scores["held_out_log_likelihood"] = report.held_out_log_likelihood;
    reports.append(scores);
  }
  return nb::make_tuple(BytesOf(saved), status.seed, reports,
                        status.verdict && status.verdict->beats_independent_units);
}

/// Calls use(the rows in the model's units). Only categories and rows on the host are checked,
/// since others need no wait.
template <class Use>
void WithUnits(const Rbm& model, const Tensor& rows, const Use& use) {
  const internal::Span<float> span = rows.AsSpan<float>();
  if (model.VisibleUnits() == RbmUnits::kCategorical)
    return use(CuMatrix<float>(UnitsOfData(model, Matrix<float>(CuSubMatrix<float>(span)))));
  if (!IsOnGpu(span.device))
    CheckRbmData(SubMatrix<float>(span), model.NumVisible(), model.VisibleUnits());
  if (!model.HasScaling()) return use(CuSubMatrix<float>(span));
  CuMatrix<float> units{CuSubMatrix<float>(span)};
  DataToUnits(model, &units);
  use(units);
}

void HiddenMeans(const PlacedRbm& self, const Tensor& rows, const Tensor& means) {
  Run(self.place, [&] {
    CuSubMatrix<float> target(means.AsSpan<float>());
    WithUnits(self.model, rows, [&](const auto& units) { self.model.HiddenMeans(units, &target); });
  });
}

void FreeEnergies(const PlacedRbm& self, const Tensor& rows, const Tensor& energies) {
  Run(self.place, [&] {
    CuVector<double> exact(rows.AsSpan<float>().rows, kUndefined);
    WithUnits(self.model, rows, [&](const auto& units) { self.model.FreeEnergy(units, &exact); });
    CuSubMatrix<float>(energies.AsSpan<float>()).Row(0).CopyFromVec(exact);
  });
}

nb::object Sample(const PlacedRbm& self, const Tensor* start, const Tensor* clamp,
                  const nb::dict& given) {
  const Settings settings(given);
  RbmSampleOptions options;
  settings.Take("n_samples", &options.num_samples);
  settings.Take("sweeps", &options.num_sweeps);
  settings.Take("temperatures", &options.num_temperatures);
  settings.Take("weigh_modes", &options.weigh_modes);
  settings.Take("means", &options.means);
  settings.Take("random_state", &options.seed);
  if (start != nullptr) options.start = HostCopy(*start);
  if (clamp != nullptr) options.clamp = HostCopy(*clamp);
  return ToNumPy(
      Run(self.place, [&] { return SampleRbm(self.model, options, kUntilInterrupted).rows; }));
}

/// log Z in the data's own units.
double LogZ(const PlacedRbm& self, const Communicator* ranks) {
  RbmLikelihoodOptions options;
  options.seed = 0;
  if (ranks != nullptr) options.ranks = *ranks;
  return Run(self.place, [&] {
    // The call scores some row, which must not be the caller's, or the result would depend on that.
    RbmSampleOptions any_row;
    any_row.num_samples = any_row.num_sweeps = 1;
    any_row.seed = 0;
    any_row.weigh_modes = false;
    const auto found = MeasureRbmLikelihood(self.model, SampleRbm(self.model, any_row).rows,
                                            options, kUntilInterrupted);
    internal::ThrowIfInterrupted();
    const CuRepeatable repeatable;
    return found->log_z + Vector<double>(self.model.DataStddevs()).SumLog();
  });
}

nb::dict FactsOf(const PlacedRbm& self) {
  const Rbm& model = self.model;
  const auto listed = [](const CuVectorBase<float>& vector) {
    const Vector<float> copy(vector);
    return ToNumPy(std::vector(copy.Data(), copy.Data() + copy.Dim()));
  };
  nb::dict facts;
  facts["weights"] = ToNumPy(Matrix<float>(model.Weights()));
  facts["visible_bias"] = listed(model.VisibleBias());
  facts["hidden_bias"] = listed(model.HiddenBias());
  facts["visible"] = RbmUnitsFullName(model.VisibleUnits());
  facts["hidden"] = RbmUnitsFullName(model.HiddenUnits());
  facts["names"] = model.Columns().names;
  facts["columns"] = NumDataColumns(model);
  facts["alphabets"] = model.Columns().alphabets;
  facts["hidden_sites"] = model.HiddenLayer().NumStates();
  return facts;
}

}  // namespace

void BindRbm(nb::module_& module) {
  nb::class_<PlacedRbm>(module, "Rbm")
      .def_prop_ro("facts", FactsOf)
      .def("hidden_means", HiddenMeans)
      .def("free_energies", FreeEnergies)
      .def("sample", Sample, nb::arg().none(), nb::arg().none(), nb::arg())
      .def("log_z", LogZ, nb::arg().none())
      .def("write", [](const PlacedRbm& self, const nb::bytes& name, bool binary) {
        Run(self.place, [&, file = StringOf(name)] { WriteKaldiObject(self.model, file, binary); });
      });
  module.def("place_rbm", Restored);
  module.def("fit_rbm", Fit, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(),
             nb::arg());
  module.def("read_rbm", [](const nb::bytes& name) {
    return BytesOf(Run(kHost, [file = StringOf(name)] {
      Rbm model;
      ReadKaldiObject(file, &model);
      return Saved(model);
    }));
  });
}

}  // namespace kaldi::python
