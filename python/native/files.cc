#include <mutex>

#include "python/native/module.h"
#include "python/native/tensor.h"
#include "util/array-tables.h"
#include "util/kaldi-io.h"
#include "util/streams/command-policy.h"

namespace kaldi::python {
namespace {

ArrayReadOptions ReadOptionsOf(const nb::dict& given) {
  const Settings settings(given);
  ArrayReadOptions options;
  settings.Choose<ArrayReadOptions::Wanted>("wanted", {"any", "matrix", "vector"}, &options.wanted);
  settings.Choose<ArrayReadOptions::Source>("format", {"auto", "htk", "sphinx"}, &options.source);
  settings.Choose<Precision>("precision", {"float", "text as float", "lossless", "double"},
                             &options.precision);
  settings.Take("packed", &options.packed);
  settings.Take("csv_separator", &options.csv.separator);
  settings.Take("csv_decimal", &options.csv.decimal);
  settings.Take("csv_header", &options.csv.header);
  settings.Take("csv_columns", &options.csv.columns);
  settings.Take("csv_empty", &options.csv.empty);
  settings.Take("csv_skip", &options.csv.skip);
  return options;
}

ArrayWriteOptions WriteOptionsOf(const nb::dict& given) {
  const Settings settings(given);
  ArrayWriteOptions options;
  settings.Take("binary", &options.binary);
  settings.Take("format", &options.format);
  settings.Take("npy_type", &options.npy_type);
  return options;
}

/// Its values, and the type that the file had.
nb::tuple ToPython(StoredArray array) {
  const std::vector<size_t> shape(array.shape.begin(), array.shape.end());
  const auto take = [&](auto& matrix) { return ToNumPy(std::move(matrix), shape); };
  return nb::make_tuple(std::visit(take, array.values),
                        array.is_integer_list ? "int32" : array.element_type.c_str());
}

/// An open file, which threads take in turn.
template <class File>
class Shared {
 public:
  template <class Options>
  Shared(const nb::bytes& name, const Options& options)
      : file_(Run(kHost,
                  [&, text = StringOf(name)] { return std::make_unique<File>(text, options); })) {}

  template <class Use>
  auto With(const Use& use) {
    return Run(kHost, [&] {
      const std::lock_guard lock(mutex_);
      if (!file_) CUMATRIX_THROW << "it has been closed";
      return use(*file_);
    });
  }

  /// It is given up even if finish(file) throws.
  template <class Finish>
  void Close(const Finish& finish) {
    Run(kHost, [&] {
      const std::lock_guard lock(mutex_);
      if (const std::unique_ptr<File> file = std::move(file_)) finish(*file);
    });
  }

 private:
  std::mutex mutex_;
  std::unique_ptr<File> file_;
};

template <class File, class Options>
auto BindShared(nb::module_& module, const char* name, Options (*options_of)(const nb::dict&),
                void (File::*finish)()) {
  return nb::class_<Shared<File>>(module, name)
      .def("__init__",
           [=](Shared<File>* self, const nb::bytes& file, const nb::dict& settings) {
             new (self) Shared<File>(file, options_of(settings));
           })
      .def("close", [=](Shared<File>& self) { self.Close(std::mem_fn(finish)); })
      .def("drop", [](Shared<File>& self) { self.Close([](File& /*unfinished*/) {}); });
}

nb::object NextOf(Shared<internal::ArrayCursor>& self) {
  std::string key;
  std::optional<StoredArray> array =
      self.With([&](internal::ArrayCursor& cursor) { return cursor.Next(&key); });
  if (!array) return nb::none();
  return nb::make_tuple(nb::steal(PyUnicode_DecodeFSDefaultAndSize(key.data(), std::ssize(key))),
                        ToPython(*std::move(array)));
}

nb::object Find(Shared<internal::ArrayLookup>& self, const nb::bytes& key) {
  std::optional<StoredArray> array =
      self.With([text = StringOf(key)](internal::ArrayLookup& lookup) {
        const StoredArray* const found = lookup.Find(text);
        return found != nullptr ? std::optional(*found) : std::nullopt;
      });
  if (!array) return nb::none();
  return ToPython(*std::move(array));
}

/// `values` has a row for each index of the first axis of `shape`. A method of 0 compresses
/// nothing.
void WriteReals(Shared<internal::ArrayWriter>& self, const nb::bytes& key, const Tensor& values,
                const std::vector<int64>& shape, int32 compression) {
  self.With([&, text = StringOf(key)](internal::ArrayWriter& writer) {
    WithRealOf(values, [&]<class Real>(Real) {
      internal::Span<Real> span = values.AsSpan<Real>();
      if (compression != 0) {
        const auto method = static_cast<CompressionMethod>(compression);
        return writer.Write(text, CompressedMatrix(SubMatrix<Real>(span), method));
      }
      if (shape.size() == 1) span = internal::VectorSpan(span.data, span.cols, span.device);
      writer.Write(text, span, &shape);
    });
  });
}

void WriteIntegers(Shared<internal::ArrayWriter>& self, const nb::bytes& key,
                   const nb::ndarray<const int32, nb::ndim<1>, nb::c_contig>& values) {
  self.With([&, text = StringOf(key)](internal::ArrayWriter& writer) {
    writer.Write(text, std::vector(values.data(), values.data() + values.size()));
  });
}

}  // namespace

void BindFiles(nb::module_& module) {
  using namespace internal;
  BindShared(module, "Cursor", ReadOptionsOf, &ArrayCursor::Close).def("next", NextOf);
  BindShared(module, "Lookup", ReadOptionsOf, &ArrayLookup::Finish)
      .def("find", Find)
      .def("has", [](Shared<ArrayLookup>& self, const nb::bytes& key) {
        return self.With([text = StringOf(key)](ArrayLookup& lookup) { return lookup.Has(text); });
      });
  BindShared(module, "Writer", WriteOptionsOf, &ArrayWriter::Close)
      .def("write_reals", WriteReals)
      .def("write_integers", WriteIntegers);
  module.def("read", [](const nb::bytes& name, const nb::dict& settings) {
    return ToPython(Run(kHost, [file = StringOf(name), options = ReadOptionsOf(settings)] {
      return ReadArray(file, options);
    }));
  });
  module.def("is_table", [](const nb::bytes& name) { return IsTableSpecifier(StringOf(name)); });
  module.def("file_of_table", [](const nb::bytes& specifier) {
    const std::string name = Rspecifier(StringOf(specifier)).rxfilename;
    return ClassifyRxfilename(name) == kFileInput ? std::optional(BytesOf(name)) : std::nullopt;
  });
  module.def("is_plain_name", [](const nb::bytes& name) {
    const std::string text = StringOf(name);
    return ClassifyRxfilename(text) == kFileInput && ClassifyWxfilename(text) == kFileOutput &&
           !text.ends_with(']');
  });
  module.def("set_pipes_allowed", SetPipesAllowed);
}

}  // namespace kaldi::python
