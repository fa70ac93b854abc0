// What the lists of calls share. Only Kaldi's own API may appear in this folder.
#pragma once

#include <initializer_list>
#include <sstream>
#include <string>
#include <type_traits>
#include <vector>

#include "base/kaldi-common.h"
#include "cudamatrix/cu-math.h"
#include "cudamatrix/cu-matrix-lib.h"
#include "matrix/matrix-lib.h"

namespace kaldi::compat {

template <class Real>
void DenseCalls();
template <class Real>
void HostCalls();
template <class Real>
void CuCalls();
template <class Real>
void PackedAndSparseCalls();
template <class Real>
void NumericsCalls();

template <class Real>
using Other = typename OtherReal<Real>::Real;

bool UsingGpu();

/// Element i of an input. These are eighths and never 0, so both precisions start out equal.
double Entry(int seed, int i);

template <class Real>
Matrix<Real> Mixed(int rows, int cols, int seed) {
  Matrix<Real> matrix(rows, cols);
  for (int i = 0; i < rows * cols; ++i) matrix(i / cols, i % cols) = Entry(seed, i);
  return matrix;
}

template <class Real>
Matrix<Real> Positive(int rows, int cols, int seed) {
  Matrix<Real> matrix = Mixed<Real>(rows, cols, seed);
  matrix.ApplyPowAbs(1);
  return matrix;
}

/// Far from singular, so that float and double agree on its inverse.
template <class Real>
Matrix<Real> Definite(int seed) {
  const Matrix<Real> factor = Mixed<Real>(3, 4, seed);
  Matrix<Real> matrix(3, 3);
  matrix.AddMatMat(1, factor, kNoTrans, factor, kTrans, 0);
  matrix.AddToDiag(2);
  return matrix;
}

/// The inputs, as host or Cu objects.
#define INPUTS(M, V)                                                                          \
  const M a(Mixed<Real>(3, 4, 1)), b(Mixed<Real>(3, 4, 2)), pos(Positive<Real>(3, 4, 3));     \
  const M tall(Mixed<Real>(4, 3, 4)), thin(Mixed<Real>(3, 2, 5)), flat(Mixed<Real>(2, 4, 6)); \
  const M square(Mixed<Real>(3, 3, 7)), definite(Definite<Real>(8));                          \
  const V u(Mixed<Real>(1, 4, 9).Row(0)), v(Mixed<Real>(1, 4, 10).Row(0));                    \
  const V p(Positive<Real>(1, 4, 11).Row(0)), w(Mixed<Real>(1, 3, 12).Row(0));                \
  const V twelve(Mixed<Real>(1, 12, 13).Row(0))

// Note adds its arguments to the answer of the running call.
void Note(double number);
void Note(const std::string& text);
void Note(const GeneralMatrix& matrix);
void Note(const CompressedMatrix& matrix);

#define DECLARE_NOTE(Class)              \
  void Note(const Class<float>& object); \
  void Note(const Class<double>& object)
DECLARE_NOTE(MatrixBase);
DECLARE_NOTE(VectorBase);
DECLARE_NOTE(PackedMatrix);
DECLARE_NOTE(SparseVector);
DECLARE_NOTE(SparseMatrix);
DECLARE_NOTE(CuMatrixBase);
DECLARE_NOTE(CuVectorBase);
DECLARE_NOTE(CuPackedMatrix);
DECLARE_NOTE(CuSparseMatrix);

template <class T>
void Note(const std::vector<T>& numbers) {
  Note(static_cast<double>(numbers.size()));
  for (const T& number : numbers) Note(number);
}

template <class T>
void Note(const CuArrayBase<T>& array) {
  std::vector<T> numbers;
  array.CopyToVec(&numbers);
  Note(numbers);
}

template <class First, class Second, class... Rest>
void Note(const First& first, const Second& second, const Rest&... rest) {
  Note(first);
  Note(second, rest...);
}

/// Starts the names of the calls that follow.
void Topic(const char* topic);

// A plain pointer, since a std::function per call would double the time to compile.
void RunCall(const char* name, void (*call)(const void*), const void* body);

template <class Body>
void Run(const char* name, const Body& body) {
  RunCall(
      name, [](const void* erased) { (*static_cast<const Body*>(erased))(); }, &body);
}

/// The answer is the value of each expression.
#define ASK(...) Run(#__VA_ARGS__, [&] { Note(__VA_ARGS__); })

// The check takes a write through a view for a read.
#define COPY(name, from) auto name(from)  // NOLINT(performance-unnecessary-copy-initialization)

/// The answer is y, a copy of `start`, after the expression.
#define ON(start, ...)               \
  Run(#start "|" #__VA_ARGS__, [&] { \
    COPY(y, start);                  \
    __VA_ARGS__;                     \
    Note(y);                         \
  })

/// Likewise, with a second copy called z.
#define ON2(start, second, ...)                  \
  Run(#start "|" #second "|" #__VA_ARGS__, [&] { \
    COPY(y, start);                              \
    COPY(z, second);                             \
    __VA_ARGS__;                                 \
    Note(y, z);                                  \
  })

template <class T>
CuArray<T> Array(std::initializer_list<T> values) {
  return CuArray<T>(std::vector<T>(values));
}

template <class Object>
std::string Printed(const Object& object) {
  std::ostringstream text;
  text << object;
  return text.str();
}

/// Writes `from` and reads it into `to`.
template <class From, class To, class... Add>
void Pass(const From& from, bool binary, To* to, Add... add) {
  std::stringstream stream;
  from.Write(stream, binary);
  to->Read(stream, binary, add...);
}

template <class Object>
void Parse(const std::string& text, Object* object) {
  std::istringstream stream(text);
  stream >> *object;
}

/// Lets a call reach the base class's version of a member that its owner hides.
template <class Real>
MatrixBase<Real>* Base(Matrix<Real>* matrix) {
  return matrix;
}
template <class Real>
VectorBase<Real>* Base(Vector<Real>* vector) {
  return vector;
}

}  // namespace kaldi::compat
