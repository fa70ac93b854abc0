// Definitions for arithmetic.h, compiled for the host and for the Cu classes.
#pragma once

#include "kernels/ops/rules.h"
#include "matrix/dense-members-inl.h"
#include "matrix/dense/arithmetic.h"

namespace kaldi::internal {

template <class Traits, class Real>
void MixMirrored(const char* call, const Span<Real>& y,
                 typename op::MixMirrored<Real>::Weights lower,
                 typename op::MixMirrored<Real>::Weights upper) {
  using Mix = op::MixMirrored<Real>;
  CheckSquare(call, y);
  ForEachPosition<Traits>({y.device, Mix::Positions(y.rows), call},
                          Mix{InOut<Real>(y), y.rows, lower, upper});
}

/// y = beta * y, and then functor(y, x or its transpose, more...).
template <class Traits, class Real, class Functor, class... More>
void BlendOriented(const char* call, const Span<Real>& y, NotDeduced<Real> beta, Functor functor,
                   const Span<Real>& x, MatrixTransposeType trans, More... more) {
  CheckElementwise(call, y, {x, trans});
  trans == kTrans
      ? MapOver<Traits>({y, call}, functor, Blended<Real>(y, beta), Transposed<Real>(x), more...)
      : MapOver<Traits>({y, call}, functor, Blended<Real>(y, beta), In<Real>(x), more...);
}

/// y = beta * y, and then functor(y, a, b).
template <class Traits, class Real, class Functor, class Other>
void BlendPair(const char* call, const Span<Real>& y, NotDeduced<Real> beta, Functor functor,
               const Span<Other>& a, const Span<Other>& b) {
  CheckElementwise(call, y, a);
  CheckElementwise(call, y, b);
  MapOver<Traits>({y, call}, functor, Blended<Real>(y, beta), In<Other>(a), In<Other>(b));
}

inline bool TilesExactly(Extent block, Extent whole) {
  return block.rows > 0 && whole.rows > 0 && whole.rows % block.rows == 0 &&
         whole.cols % block.cols == 0;
}

/// Throws unless `left` times `right` is defined.
inline void CheckInnerDims(const char* call, const Layout& left, const Layout& right) {
  if (left.Shape().cols != right.Shape().rows)
    ThrowMisfit(call, left, right, "the first needs a column for each row of the second");
  CheckSameDevice(call, left, right);
}

/// A temporary on the device of its factors, whatever is selected now.
template <class Traits, class Real>
class ProductOf : Storage<Real>, public Traits::template SubMatrix<Real> {
  using AnyMatrix = typename Traits::template MatrixBase<Real>;

 public:
  ProductOf(const AnyMatrix& a, MatrixTransposeType trans_a, const AnyMatrix& b,
            MatrixTransposeType trans_b)
      : Storage<Real>("a product", *SpanOf(a).device, trans_a == kTrans ? a.NumCols() : a.NumRows(),
                      trans_b == kTrans ? b.NumRows() : b.NumCols()),
        Traits::template SubMatrix<Real>(this->span) {
    this->AddMatMat(1, a, trans_a, b, trans_b, 0);
  }
};

template <class Real>
void CheckProduct(const char* call, const Product<Real>& p) {
  const Layout left(p.a, p.a_trans), right(p.b, p.b_trans);
  CheckChain(call, {left, right}, p.c);
  CheckSeparate(call, p.c, left);
  CheckSeparate(call, p.c, right);
  p.CheckStrides();
}

template <class Traits, class Real>
void MatrixArithmetic<Traits, Real>::SetUnit() {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  MapOver<Traits>(y, op::SetUnit<Real>{}, Out<Real>(y), Coordinates{});
}

template <class Traits, class Real>
void MatrixArithmetic<Traits, Real>::SetZeroAboveDiag() {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  MapOver<Traits>(y, op::ZeroAboveDiagonal<Real>{}, InOut<Real>(y), Coordinates{});
}

template <class Traits, class Real>
void MatrixArithmetic<Traits, Real>::AddToDiag(Real value) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  const Span<Real> diagonal = DiagonalOf(y);
  MapOver<Traits>(diagonal, op::Add<Real>{value}, InOut<Real>(diagonal));
}

template <class Traits, class Real>
void MatrixArithmetic<Traits, Real>::CopyLowerToUpper() {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  MixMirrored<Traits>("CopyLowerToUpper", y, {1, 0}, {0, 1});
}

template <class Traits, class Real>
void MatrixArithmetic<Traits, Real>::CopyUpperToLower() {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  MixMirrored<Traits>("CopyUpperToLower", y, {0, 1}, {1, 0});
}

template <class Traits, class Real>
void MatrixArithmetic<Traits, Real>::Transpose() {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  MixMirrored<Traits>("Transpose", y, {0, 1}, {0, 1});
}

template <class Traits, class Real>
void MatrixArithmetic<Traits, Real>::AddMat(Real alpha, const AnyMatrix& x,
                                            MatrixTransposeType trans) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  if (trans == kTrans && y.rows == y.cols && AreSameElements(y, SpanOf(x))) {
    return MixMirrored<Traits>("AddMat", y, {1, alpha}, {1, alpha});
  }
  BlendOriented<Traits>("AddMat", y, 1, op::AddScaled<Real>{alpha}, SpanOf(x), trans);
}

template <class Traits, class Real>
void MatrixArithmetic<Traits, Real>::AddMatBlocks(Real alpha, const AnyMatrix& x,
                                                  MatrixTransposeType trans) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  const Layout source(SpanOf(x), trans);
  const Extent shape = source.Shape();
  if (shape.rows == y.rows && shape.cols == y.cols) return AddMat(alpha, x, trans);
  CheckSeparate("AddMatBlocks", y, source);
  const auto add = [&](auto blocks) {
    MapOver<Traits>({y, "AddMatBlocks"}, op::AddScaled<Real>{alpha}, InOut<Real>(y),
                    Fetched(blocks));
  };
  if (TilesExactly(y.Shape(), shape)) {
    const Extent block = Layout(y, trans).Shape();
    add(rule::SumOfBlocks<Real>{Bounded(SpanOf(x)), block, trans == kTrans});
  } else if (trans == kNoTrans && TilesExactly(shape, y.Shape())) {
    add(rule::Tiled<Real>{Bounded(SpanOf(x))});
  } else {
    ThrowMisfit(
        "AddMatBlocks", y, source,
        "one must be a whole number of blocks of the other, and a transposed source the larger");
  }
}

template <class Traits, class Real>
void MatrixArithmetic<Traits, Real>::AddMatMatElements(Real alpha, const AnyMatrix& a,
                                                       const AnyMatrix& b, Real beta) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  BlendPair<Traits>("AddMatMatElements", y, beta, op::AddProduct<Real>{alpha}, SpanOf(a),
                    SpanOf(b));
}

template <class Traits, class Real>
void MatrixArithmetic<Traits, Real>::SetMatMatDivMat(const AnyMatrix& a, const AnyMatrix& b,
                                                     const AnyMatrix& c) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  MapFrom<Traits>("SetMatMatDivMat", y, op::ScaleByRatio<Real>{}, a, b, c);
}

template <class Traits, class Real>
void MatrixArithmetic<Traits, Real>::EqualElementMask(
    const AnyMatrix& x, typename Traits::template Matrix<Real>* mask) const {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  CheckSameShape("EqualElementMask", y, SpanOf(x));
  CheckSameDevice("EqualElementMask", y, SpanOf(x));
  // A source may be a view of the mask, so the old memory lasts until the end.
  const bool fits = mask->NumRows() == y.rows && mask->NumCols() == y.cols;
  typename Traits::template Matrix<Real> resized(fits ? 0 : y.rows, fits ? 0 : y.cols, kUndefined);
  MapFrom<Traits>("EqualElementMask", SpanOf(fits ? *mask : resized), op::MarkEqual<Real>{},
                  AsMatrixBase(this), x);
  if (!fits) mask->Swap(&resized);
}

template <class Traits, class Real>
void MatrixArithmetic<Traits, Real>::MulRowsVec(const AnyVector& scale) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  CheckOnePer(Axis::kRows, "MulRowsVec", y, SpanOf(scale));
  MapOver<Traits>(y, op::Multiply<Real>{}, InOut<Real>(y), PerRow<Real>(SpanOf(scale)));
}

template <class Traits, class Real>
void MatrixArithmetic<Traits, Real>::MulColsVec(const AnyVector& scale) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  CheckOnePer(Axis::kCols, "MulColsVec", y, SpanOf(scale));
  MapOver<Traits>(y, op::Multiply<Real>{}, InOut<Real>(y), In<Real>(SpanOf(scale)));
}

template <class Traits, class Real>
void MatrixArithmetic<Traits, Real>::DivRowsVec(const AnyVector& divisor) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  CheckOnePer(Axis::kRows, "DivRowsVec", y, SpanOf(divisor));
  MapOver<Traits>(y, op::Divide<Real>{}, InOut<Real>(y), PerRow<Real>(SpanOf(divisor)));
}

template <class Traits, class Real>
void MatrixArithmetic<Traits, Real>::AddDiagVecMat(Real alpha, const AnyVector& v,
                                                   const AnyMatrix& x, MatrixTransposeType trans,
                                                   Real beta) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  CheckOnePer(Axis::kRows, "AddDiagVecMat", y, SpanOf(v));
  BlendOriented<Traits>("AddDiagVecMat", y, beta, op::AddProduct<Real>{alpha}, SpanOf(x), trans,
                        PerRow<Real>(SpanOf(v)));
}

template <class Traits, class Real>
void MatrixArithmetic<Traits, Real>::AddMatDiagVec(Real alpha, const AnyMatrix& x,
                                                   MatrixTransposeType trans, const AnyVector& v,
                                                   Real beta) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  CheckOnePer(Axis::kCols, "AddMatDiagVec", y, SpanOf(v));
  BlendOriented<Traits>("AddMatDiagVec", y, beta, op::AddProduct<Real>{alpha}, SpanOf(x), trans,
                        In<Real>(SpanOf(v)));
}

template <class Traits, class Real>
void MatrixArithmetic<Traits, Real>::AddMatMat(Real alpha, const AnyMatrix& a,
                                               MatrixTransposeType trans_a, const AnyMatrix& b,
                                               MatrixTransposeType trans_b, Real beta) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  const Product<Real> product{alpha, SpanOf(a), trans_a, SpanOf(b), trans_b, beta, y};
  CheckProduct("AddMatMat", product);
  if (!y.Empty()) OnDevice(Traits{}, y, [&](auto backend) { backend.Gemm(product); });
}

template <class Traits, class Real>
void MatrixArithmetic<Traits, Real>::SymAddMat2(Real alpha, const AnyMatrix& x,
                                                MatrixTransposeType trans, Real beta) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  const Product<Real> product{alpha, SpanOf(x), trans, SpanOf(x), Flipped(trans), beta, y};
  CheckProduct("SymAddMat2", product);
  if (!y.Empty()) OnDevice(Traits{}, y, [&](auto backend) { backend.Syrk(product); });
}

template <class Traits, class Real>
void MatrixArithmetic<Traits, Real>::AddMatMatMat(Real alpha, const AnyMatrix& a,
                                                  MatrixTransposeType trans_a, const AnyMatrix& b,
                                                  MatrixTransposeType trans_b, const AnyMatrix& c,
                                                  MatrixTransposeType trans_c, Real beta) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  const Layout left(SpanOf(a), trans_a), middle(SpanOf(b), trans_b), right(SpanOf(c), trans_c);
  CheckInnerDims("AddMatMatMat", left, middle);
  CheckInnerDims("AddMatMatMat", middle, right);
  if (left.Shape().rows != y.rows || right.Shape().cols != y.cols) {
    CUMATRIX_THROW << "AddMatMatMat: a product from " << left << " to " << right
                   << " does not give " << Layout(y);
  }
  if (y.Empty()) return;
  const double m = y.rows, n = y.cols;
  const auto j = static_cast<double>(middle.Shape().rows),
             k = static_cast<double>(middle.Shape().cols);
  // A repeatable row may not depend on how many others there are.
  if (CuRepeatable::IsOn() || m * k * (j + n) <= j * n * (k + m)) {
    AddMatMat(alpha, ProductOf<Traits, Real>(a, trans_a, b, trans_b), kNoTrans, c, trans_c, beta);
  } else {
    AddMatMat(alpha, a, trans_a, ProductOf<Traits, Real>(b, trans_b, c, trans_c), kNoTrans, beta);
  }
}

template <class Traits, class Real>
void MatrixArithmetic<Traits, Real>::AddToLines(Axis axis, Real alpha, const EitherSpan& x,
                                                Real beta) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  const char* call = axis == Axis::kCols ? "AddVecToRows" : "AddVecToCols";
  const op::AddScaled<Real> functor{alpha};
  const auto add = [&]<class Other>(const Span<Other>& line) {
    CheckOnePer(axis, call, y, line);
    axis == Axis::kCols
        ? MapOver<Traits>({y, call}, functor, Blended<Real>(y, beta), In<Other>(line))
        : MapOver<Traits>({y, call}, functor, Blended<Real>(y, beta), PerRow<Other>(line));
  };
  std::visit(add, x);
}

template <class Traits, class Real>
void MatrixArithmetic<Traits, Real>::AddOuterProduct(Real alpha, const EitherSpan& col,
                                                     const EitherSpan& row) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  const auto add = [&]<class Other>(const Span<Other>& across) {
    const auto& down = std::get<Span<Other>>(col);
    CheckOnePer(Axis::kRows, "AddVecVec", y, down);
    CheckOnePer(Axis::kCols, "AddVecVec", y, across);
    MapOver<Traits>({y, "AddVecVec"}, op::AddProduct<Real>{alpha}, Blended<Real>(y, 1),
                    In<Other>(across), PerRow<Other>(down));
  };
  std::visit(add, row);
}

}  // namespace kaldi::internal
