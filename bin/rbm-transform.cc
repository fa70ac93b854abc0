#include "bin/support/rbm-files.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Writes an RBM's features for each row of DATA: the means of its hidden units, or the row's\n"
    "free energy. A table gives a table with the same keys.\n"
    "\n"
    "Usage: rbm-transform [options] MODEL DATA OUT\n"
    "  e.g. yes 0,0,1,1 1,1,0,0 | head -100 | xargs -n1 >bits.csv &&\n"
    "         rbm-train --hidden=2 bits.csv small.rbm && rbm-transform small.rbm bits.csv h.csv\n";

}  // namespace

int Main(int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  RbmToolOptions tool;
  bool free_energy = false;
  tool.RegisterWithoutSeed(&options);
  options.Register("free-energy", &free_energy, "Write F for each row, where p is exp(-F) / Z");
  tool.reading.files.RegisterWriting(&options);
  options.DisableOption("double");
  ReadWithRepeatable(&options, argc, argv);
  if (!HasArguments(options, 3)) return 1;
  const std::string data = options.GetArg(2);
  CheckSameKind(data, options.GetArg(3));
  ArrayWriter writer(options.GetArg(3), tool.reading.files.write);
  tool.SelectDevice();
  const Rbm model = ReadRbm(options.GetArg(1));

  Names names;
  VisitArrays(data, tool.reading.files.read, [&](const std::string& key, StoredArray* array) {
    const Matrix<float> units =
        array->NumRows() == 0 ? Matrix<float>() : WithContext(PlaceOf(data, key), [&] {
          tool.reading.Adapt(model, array, &names);
          return UnitsOfData(model, std::move(array->As<float>()));
        });
    if (free_energy) {
      writer.Write(key,
                   SpanOf(units.NumRows() == 0 ? Vector<double>() : FreeEnergies(model, units)));
    } else {
      writer.Write(key, SpanOf(units.NumRows() == 0 ? units : HiddenFeatures(model, units)));
    }
  });
  writer.Close();
  return 0;
}

}  // namespace kaldi::tool
