#include "cudamatrix/dot/mpi/striped-vector.h"

#include <algorithm>
#include <sstream>

#include "base/integer-math.h"
#include "base/repeatable.h"
#include "cudamatrix/comm/collectives.h"
#include "cudamatrix/comm/mpi/mpi-transport.h"
#include "cudamatrix/memory-check.h"

namespace kaldi {

using namespace internal::comm;
using namespace internal::dot;

namespace {

void CheckSameOnAllRanks(MPI_Comm comm, int64 length) {
  const auto [least, most] = std::ranges::minmax(Joined(comm, std::vector{length}));
  if (least == most) return;
  CUMATRIX_THROW << "StripedVector: the ranks give different lengths, from " << least << " to "
                 << most;
}

/// The total of of_pieces(a piece of a, that of b).
template <class Real, class OfPieces>
ExactAccumulator OverPieces(const StripedVector<Real>& a, const StripedVector<Real>& b,
                            const OfPieces& of_pieces) {
  return AccumulateOverRanks(a.Communicator(), [&] {
    int likeness = MPI_UNEQUAL;
    CheckMpi(MPI_Comm_compare(a.Communicator(), b.Communicator(), &likeness));
    if (likeness != MPI_IDENT && likeness != MPI_CONGRUENT)
      CUMATRIX_THROW << "the two vectors are striped over different ranks";
    if (a.Length() != b.Length())
      CUMATRIX_THROW << "the vectors' lengths differ: " << a.Length() << " and " << b.Length();
    if (a.Piece(0).Dim() != b.Piece(0).Dim())
      CUMATRIX_THROW << "the vectors' pieces differ in length";
    ExactAccumulator total;
    for (int32 piece = 0; piece < a.NumPieces(); ++piece)
      total += of_pieces(a.Piece(piece), b.Piece(piece));
    return total;
  });
}

}  // namespace

template <class Real>
StripedVector<Real>::StripedVector(MPI_Comm comm, int64 length, int32 max_piece)
    : comm_(comm), length_(length) {
  CheckSameOnAllRanks(comm, length);
  RunOnAllRanks(comm, [&] {
    if (max_piece < 1)
      CUMATRIX_THROW << "StripedVector: a piece cannot have " << max_piece << " elements";
    stripe_ = kaldi::Communicator(comm).OwnStripe(length);
    const internal::Device& device = internal::CuTraits::DeviceForNewObjects();
    internal::CheckMemory(device, static_cast<double>(stripe_.count) * sizeof(Real),
                          "a vector's stripe");
    pieces_.resize(std::max<int64>(1, internal::DivideRoundingUp(stripe_.count, max_piece)));
    int64 left = stripe_.count;
    for (CuVector<Real>& piece : pieces_) {
      piece.Resize(static_cast<int32>(std::min<int64>(left, max_piece)));
      left -= piece.Dim();
    }
  });
}

template <class Real>
CuSubVector<Real> StripedVector<Real>::Local() const {
  if (NumPieces() > 1)
    CUMATRIX_THROW << "this rank's stripe of " << stripe_.count
                   << " elements is in pieces; use Piece()";
  return Piece(0);
}

template <class Real>
CuSubVector<Real> StripedVector<Real>::Piece(int32 piece) const {
  internal::CheckIndex("piece", piece, NumPieces());
  return pieces_[piece].Range(0, pieces_[piece].Dim());
}

template <class Real>
void StripedVector<Real>::Fill(CuRand<Real>* rand, const Draw& draw) {
  RunOnAllRanks(comm_, [&] {
    if (rand->Options().engine != RandEngine::kPhilox)
      CUMATRIX_THROW << "a striped fill needs a generator made with RandEngine::kPhilox";
    // Each piece is part of the same fills, so each starts from the same state.
    std::ostringstream start;
    rand->Write(start, true);
    int64 first = stripe_.first;
    for (CuVector<Real>& piece : pieces_) {
      std::istringstream saved(start.str());
      rand->Read(saved, true);
      rand->SetFirstElement(first);
      draw(rand, &piece);
      first += piece.Dim();
    }
    rand->SetFirstElement(0);
  });
}

template <class Real>
void StripedVector<Real>::SetRandUniform(CuRand<Real>* rand) {
  Fill(rand, [](CuRand<Real>* source, CuVectorBase<Real>* part) { source->RandUniform(part); });
}

template <class Real>
void StripedVector<Real>::SetRandn(CuRand<Real>* rand) {
  Fill(rand, [](CuRand<Real>* source, CuVectorBase<Real>* part) { source->RandGaussian(part); });
}

template <class Real>
ExactAccumulator AccumulateDot(const StripedVector<Real>& a, const StripedVector<Real>& b) {
  return OverPieces(a, b, [](const auto& x, const auto& y) { return AccumulateDot(x, y); });
}

template <class Real>
ExactAccumulator AccumulateSum(const StripedVector<Real>& a) {
  return OverPieces(a, a, [](const auto& x, const auto& /*same*/) { return AccumulateSum(x); });
}

template <class Real>
Real VecVec(const StripedVector<Real>& a, const StripedVector<Real>& b) {
  if (CuRepeatable::IsOn()) return AccumulateDot(a, b).template Round<Real>();
  const auto quickly = [](const auto& x, const auto& y) { return QuickDot(SpanOf(x), SpanOf(y)); };
  return OverPieces(a, b, quickly).template Round<Real>();
}

#define CUMATRIX_COMPILE_STRIPED(Real)                                                             \
  template class StripedVector<Real>;                                                              \
  template ExactAccumulator AccumulateDot(const StripedVector<Real>&, const StripedVector<Real>&); \
  template ExactAccumulator AccumulateSum(const StripedVector<Real>&);                             \
  template Real VecVec(const StripedVector<Real>&, const StripedVector<Real>&);
CUMATRIX_COMPILE_STRIPED(float)
CUMATRIX_COMPILE_STRIPED(double)

}  // namespace kaldi
