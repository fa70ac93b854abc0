#include "python/native/tensor.h"

#include <bit>
#include <map>
#include <numeric>

#include "cudamatrix/expr/node.h"
#include "python/native/module.h"

namespace kaldi::python {
namespace {

using expr::Type;

/// In the order of expr::Type.
struct NamedType {
  const char* name;
  dlpack::TypeCode code;
  int bits;
};
constexpr NamedType kTypes[] = {{"bool", dlpack::kBool, 8},        {"int8", dlpack::kInt, 8},
                                {"uint8", dlpack::kUint, 8},       {"int16", dlpack::kInt, 16},
                                {"uint16", dlpack::kUint, 16},     {"int32", dlpack::kInt, 32},
                                {"uint32", dlpack::kUint, 32},     {"int64", dlpack::kInt, 64},
                                {"uint64", dlpack::kUint, 64},     {"float16", dlpack::kFloat, 16},
                                {"bfloat16", dlpack::kBFloat, 16}, {"float32", dlpack::kFloat, 32},
                                {"float64", dlpack::kFloat, 64}};

/// CUDA's handle for the default stream of a program that has none for each thread.
constexpr std::uintptr_t kLegacyStream = 1;

const dlpack::Exchange* ExchangeOf(nb::handle type) {
  static auto* const known = new std::map<PyObject*, const dlpack::Exchange*>;
  if (const auto found = known->find(type.ptr()); found != known->end()) return found->second;
  const nb::object capsule = nb::getattr(type, "__dlpack_c_exchange_api__", nb::none());
  const dlpack::Exchange* exchange = nullptr;
  if (constexpr const char* kName = "dlpack_exchange_api"; PyCapsule_IsValid(capsule.ptr(), kName))
    exchange = static_cast<const dlpack::Exchange*>(PyCapsule_GetPointer(capsule.ptr(), kName));
  while (exchange != nullptr && exchange->version.major != 1) exchange = exchange->older;
  return (*known)[type.inc_ref().ptr()] = exchange;
}

nb::object CapsuleOf(nb::handle array, std::optional<std::uintptr_t> stream) {
  // Made once, since making them would take as long as the rest of a short call.
  static const nb::handle method = nb::str("__dlpack__").release(),
                          version = nb::make_tuple(1, 0).release(),
                          keywords =
                              nb::make_tuple(nb::handle(PyUnicode_InternFromString("max_version")),
                                             nb::handle(PyUnicode_InternFromString("stream")))
                                  .release();
  const nb::object chosen = stream ? nb::cast(*stream == 0 ? kLegacyStream : *stream) : nb::none();
  const std::array arguments{array.ptr(), version.ptr(), chosen.ptr()};
  PyObject* capsule = PyObject_VectorcallMethod(method.ptr(), arguments.data(), 1, keywords.ptr());
  if (capsule != nullptr) return nb::steal(capsule);
  if (PyErr_ExceptionMatches(PyExc_TypeError) == 0) throw nb::python_error();
  PyErr_Clear();  // The protocol's sign of an exporter that is older than version 1.
  return array.attr(method)(nb::arg("stream") = chosen);
}

template <class Lent>
std::shared_ptr<void> LoanOf(Lent* lent) {
  return {lent, [](Lent* done) {
            if (done->release != nullptr) done->release(done);
          }};
}

}  // namespace

Tensor::Tensor(nb::handle array, std::optional<std::uintptr_t> stream) {
  const dlpack::Exchange* const exchange = stream ? nullptr : ExchangeOf(array.type());
  dlpack::Versioned* lent = nullptr;
  if (exchange != nullptr) {
    if (exchange->from_python(array.ptr(), &lent) != 0) throw nb::python_error();
  } else if (const nb::object capsule = CapsuleOf(array, stream);
             PyCapsule_IsValid(capsule.ptr(), "dltensor") != 0) {
    auto* old = static_cast<dlpack::Unversioned*>(PyCapsule_GetPointer(capsule.ptr(), "dltensor"));
    PyCapsule_SetName(capsule.ptr(), "used_dltensor");
    loan_ = LoanOf(old);
    Describe(old->elements);
  } else {
    lent =
        static_cast<dlpack::Versioned*>(PyCapsule_GetPointer(capsule.ptr(), "dltensor_versioned"));
    if (lent == nullptr) throw nb::python_error();
    PyCapsule_SetName(capsule.ptr(), "used_dltensor_versioned");
  }
  if (lent != nullptr) {
    loan_ = LoanOf(lent);
    if (lent->version.major != 1) throw nb::buffer_error("only version 1 of DLPack is known");
    is_read_only_ = (lent->flags & dlpack::Versioned::kIsReadOnly) != 0;
    Describe(lent->elements);
  }
  if (place_.first == CuScope::kCpu) return;
  void* current = nullptr;
  if (exchange != nullptr && exchange->current_stream(dlpack::kCuda, place_.first, &current) != 0)
    throw nb::python_error();
  place_.second = stream.value_or(reinterpret_cast<std::uintptr_t>(current));
  if (place_.second == 0) place_.second = kLegacyStream;
}

void Tensor::Describe(const dlpack::Elements& elements) {
  const auto* const type = std::ranges::find_if(kTypes, [&](const NamedType& known) {
    return known.code == elements.dtype.code && known.bits == elements.dtype.bits;
  });
  if (type == std::end(kTypes) || elements.dtype.lanes != 1)
    throw nb::type_error("an array must hold booleans, integers, or reals of 16 to 64 bits");
  type_ = static_cast<Type>(type - std::begin(kTypes));
  const int32 device = elements.device.device_type;
  if (device == dlpack::kCuda || device == dlpack::kManaged) {
    place_.first = elements.device.device_id;
  } else if (device != dlpack::kCpu && device != dlpack::kPinned) {
    throw nb::type_error("an array must be on the CPU or on an NVIDIA GPU");
  }
  data_ = static_cast<char*>(elements.data) + elements.byte_offset;
  rank_ = elements.ndim;
  lengths_ = elements.shape;
  strides_ = elements.strides;
  if (rank_ <= 2) grid_ = GridOf(1);
}

int64 Tensor::Size() const {
  return std::accumulate(lengths_, lengths_ + rank_, int64{1}, std::multiplies());
}

bool Tensor::IsAligned() const {
  return reinterpret_cast<std::uintptr_t>(data_) % internal::fusion::BytesOf(type_) == 0;
}

int64 Tensor::Stride(int32 axis) const {
  // CuPy divides a negative stride in bytes as if it were unsigned, which this undoes.
  const int log2_bytes = std::countr_zero<uint64>(internal::fusion::BytesOf(type_));
  if (strides_ != nullptr)
    return static_cast<int64>(static_cast<uint64>(strides_[axis]) << log2_bytes) >> log2_bytes;
  return std::accumulate(lengths_ + axis + 1, lengths_ + rank_, int64{1}, std::multiplies());
}

std::optional<Tensor::Axis> Tensor::Merged(int32 begin, int32 end) const {
  const bool is_empty = Size() == 0;
  Axis merged;
  for (int32 axis = end - 1; axis >= begin; --axis) {
    if (lengths_[axis] == 1) continue;
    if (merged.length == 1) merged.stride = Stride(axis);
    if (!is_empty && Stride(axis) != merged.stride * merged.length) return std::nullopt;
    merged.length *= lengths_[axis];
  }
  return merged;
}

std::optional<Tensor::Grid> Tensor::GridOf(int32 axes) const {
  const int32 split = std::max(rank_ - axes, 0);
  const std::optional<Axis> down = Merged(0, split), across = Merged(split, rank_);
  if (!down || !across) return std::nullopt;
  if (Size() == 0) return Grid{{down->length, across->length}, {across->length, 1}};
  return Grid{*down, *across};
}

std::optional<Tensor> Tensor::Folded(int32 axes) const {
  const std::optional<Grid> grid = GridOf(axes);
  if (!grid || !IsAligned()) return std::nullopt;
  Tensor folded = *this;
  folded.grid_ = grid;
  folded.is_fold_ = true;
  return folded;
}

std::optional<Tensor> Tensor::Flattest() const {
  for (int32 axes = rank_; axes >= 0; --axes) {
    if (auto folded = Folded(axes); folded && folded->IsTarget()) return folded;
  }
  return std::nullopt;
}

Tensor Tensor::Part(int64 offset, Axis down, Axis across) const {
  Tensor part = *this;
  part.data_ += offset * static_cast<int64>(internal::fusion::BytesOf(type_));
  part.grid_ = {down.length > 1 ? down : Axis{down.length, 0}, across};
  part.is_fold_ = true;
  return part;
}

std::pair<const char*, const char*> Tensor::Stretch() const {
  const auto bytes = static_cast<int64>(internal::fusion::BytesOf(type_));
  int64 begin = 0, end = 1;
  for (int32 axis = 0; axis < rank_; ++axis)
    (Stride(axis) < 0 ? begin : end) += (lengths_[axis] - 1) * Stride(axis);
  return {data_ + begin * bytes, data_ + end * bytes};
}

bool Tensor::Meets(const Tensor& other) const {
  if (Size() == 0 || other.Size() == 0) return false;
  const auto [begin, end] = Stretch();
  const auto [other_begin, other_end] = other.Stretch();
  return std::less()(begin, other_end) && std::less()(other_begin, end);
}

const Tensor::Grid& Tensor::OwnGrid() const {
  if (!grid_) throw nb::value_error("the array has more than two axes");
  return *grid_;
}

std::array<int64, 8> Tensor::Identity() const {
  const auto [down, across] = OwnGrid();
  return {reinterpret_cast<int64>(data_),
          static_cast<int64>(type_),
          is_fold_ ? 2 : rank_,
          place_.first,
          down.length,
          down.stride,
          across.length,
          across.stride};
}

bool Tensor::IsTarget() const {
  return IsOperand() && (OwnGrid().IsTarget() || (IsVector() && OwnGrid().Turned().IsTarget()));
}

bool Tensor::IsOperand() const {
  return IsAligned() && (OwnGrid().IsView() || OwnGrid().Turned().IsView());
}

expr::View Tensor::ViewOf(const Grid& grid, int32 rank) const {
  expr::Shape shape(grid.down.length, grid.across.length);
  shape.rank = rank;
  return {data_, type_, shape, grid.down.length > 1 ? grid.down.stride : grid.across.length,
          internal::CuTraits::DeviceForNewObjects()};
}

expr::View Tensor::AsTarget() const {
  const Grid& grid = OwnGrid();
  KALDI_ASSERT(IsTarget());
  return grid.IsTarget() ? ViewOf(grid, is_fold_ ? 2 : rank_) : ViewOf(grid.Turned(), 2);
}

expr::Expr Tensor::AsOperand() const {
  using namespace internal::fusion;
  const Grid& grid = OwnGrid();
  KALDI_ASSERT(IsOperand());
  if (grid.IsView()) return ViewOf(grid, is_fold_ ? 2 : rank_);
  const expr::View turned = ViewOf(grid.Turned(), 2);
  return IsVector() ? SpacedVector(turned) : expr::Transpose(turned);
}

template <class Real>
internal::Span<Real> Tensor::AsSpan() const {
  const expr::View view = AsTarget();
  const expr::Shape& shape = view.ItsShape();
  KALDI_ASSERT(internal::fusion::BytesOf(type_) == sizeof(Real));
  if (shape.Size() == 0) return {};
  if (std::max({shape.rows, shape.cols, view.Stride()}) > INT32_MAX)
    CUMATRIX_THROW << "the shape " << shape << " has an axis or a stride above 2^31 - 1";
  return {static_cast<Real*>(view.Data()), static_cast<int32>(shape.rows),
          static_cast<int32>(shape.cols), static_cast<int32>(view.Stride()), LayoutOf(view).device};
}
template internal::Span<float> Tensor::AsSpan() const;
template internal::Span<double> Tensor::AsSpan() const;
template internal::Span<int64> Tensor::AsSpan() const;

const char* NameOf(expr::Type type) { return kTypes[static_cast<int>(type)].name; }

std::optional<Tensor> Lender::Try(nb::handle lend, nb::handle array) const {
  for (const bool asks_python : {!is_numpy_, true}) {
    try {
      if (!asks_python) return Tensor(array, std::nullopt);
      return nb::cast<Tensor>(IntoPython([&] { return lend(array); }));
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_BufferError)) throw;
    } catch (const nb::builtin_exception&) {
      break;
    }
  }
  return std::nullopt;
}

std::optional<Tensor> Lender::TryToWrite(nb::handle array) const {
  std::optional<Tensor> tensor = Try(to_write_, array);
  if (tensor && tensor->IsReadOnly()) tensor.reset();
  return tensor;
}

void BindTensor(nb::module_& module) {
  nb::class_<Lender>(module, "Lender").def(nb::init<nb::callable, nb::callable, bool>());
  nb::class_<Tensor>(module, "Tensor")
      .def(nb::init<nb::handle, std::optional<std::uintptr_t>>())
      .def_prop_ro("place", &Tensor::ItsPlace)
      .def_prop_ro("dtype", [](const Tensor& self) { return NameOf(self.ItsType()); })
      .def_prop_ro("is_read_only", &Tensor::IsReadOnly)
      .def_prop_ro("is_target", &Tensor::IsTarget)
      .def_prop_ro("is_operand", &Tensor::IsOperand)
      .def("meets", &Tensor::Meets)
      .def("treat_as_bfloat16", &Tensor::TreatAsBFloat16)
      .def("folded", &Tensor::Folded);
  module.def("has_exchange", [](nb::handle type) { return ExchangeOf(type) != nullptr; });
  module.def("wait", [](const Place& place) {
    Run(place, [] { internal::CuTraits::DeviceForNewObjects().Synchronize(); });
  });
}

}  // namespace kaldi::python
