// Kaldi's names for the readers and writers of common tables.
#pragma once

#include "base/kaldi-common.h"
#include "matrix/matrix-lib.h"
#include "util/kaldi-holder.h"
#include "util/kaldi-table.h"

/// Gives NameWriter, SequentialNameReader, RandomAccessNameReader and RandomAccessNameReaderMapped.
#define CUMATRIX_NAME_TABLES(Name, Holder, WrittenHolder)             \
  using Name##Writer = TableWriter<WrittenHolder>;                    \
  using Sequential##Name##Reader = SequentialTableReader<Holder>;     \
  using RandomAccess##Name##Reader = RandomAccessTableReader<Holder>; \
  using RandomAccess##Name##ReaderMapped = RandomAccessTableReaderMapped<Holder>
#define CUMATRIX_NAME_OBJECT_TABLES(Name, Object, Written) \
  CUMATRIX_NAME_TABLES(Name, KaldiObjectHolder<Object>, KaldiObjectHolder<Written>)

namespace kaldi {

/// # Names of common tables
///
/// For each name below there are the types `SequentialNameReader`, `RandomAccessNameReader`,
/// `RandomAccessNameReaderMapped` and `NameWriter`, such as `SequentialBaseFloatMatrixReader`.
///
/// | Names | Holder |
/// | --- | --- |
/// | `BaseFloatMatrix`, `DoubleMatrix`, `BaseFloatVector`, `DoubleVector` | `KaldiObjectHolder` |
/// | `BaseFloatCuMatrix`, `DoubleCuMatrix` | `KaldiObjectHolder` |
/// | `BaseFloatCuVector`, `DoubleCuVector` | `KaldiObjectHolder` |
/// | `BaseFloatNumpyArray`, `DoubleNumpyArray` | `KaldiObjectHolder` |
/// | `CompressedMatrix`, `GeneralMatrix` | `KaldiObjectHolder` |
/// | `Int32`, `BaseFloat`, `Double`, `Bool` | `BasicHolder` |
/// | `Int32Vector` | `BasicVectorHolder` |
/// | `Int32VectorVector` | `BasicVectorVectorHolder` |
/// | `Int32PairVector`, `BaseFloatPairVector` | `BasicPairVectorHolder` |
/// | `Token` | `TokenHolder` |
/// | `TokenVector` | `TokenVectorHolder` |

CUMATRIX_NAME_OBJECT_TABLES(BaseFloatMatrix, Matrix<BaseFloat>, MatrixBase<BaseFloat>);
CUMATRIX_NAME_OBJECT_TABLES(DoubleMatrix, Matrix<double>, MatrixBase<double>);
CUMATRIX_NAME_OBJECT_TABLES(BaseFloatVector, Vector<BaseFloat>, VectorBase<BaseFloat>);
CUMATRIX_NAME_OBJECT_TABLES(DoubleVector, Vector<double>, VectorBase<double>);
CUMATRIX_NAME_OBJECT_TABLES(BaseFloatCuMatrix, CuMatrix<BaseFloat>, CuMatrix<BaseFloat>);
CUMATRIX_NAME_OBJECT_TABLES(DoubleCuMatrix, CuMatrix<double>, CuMatrix<double>);
CUMATRIX_NAME_OBJECT_TABLES(BaseFloatCuVector, CuVector<BaseFloat>, CuVector<BaseFloat>);
CUMATRIX_NAME_OBJECT_TABLES(DoubleCuVector, CuVector<double>, CuVector<double>);
CUMATRIX_NAME_OBJECT_TABLES(BaseFloatNumpyArray, NumpyArray<BaseFloat>, NumpyArray<BaseFloat>);
CUMATRIX_NAME_OBJECT_TABLES(DoubleNumpyArray, NumpyArray<double>, NumpyArray<double>);
CUMATRIX_NAME_OBJECT_TABLES(CompressedMatrix, CompressedMatrix, CompressedMatrix);
CUMATRIX_NAME_OBJECT_TABLES(GeneralMatrix, GeneralMatrix, GeneralMatrix);

CUMATRIX_NAME_TABLES(Int32, BasicHolder<int32>, BasicHolder<int32>);
CUMATRIX_NAME_TABLES(BaseFloat, BasicHolder<BaseFloat>, BasicHolder<BaseFloat>);
CUMATRIX_NAME_TABLES(Double, BasicHolder<double>, BasicHolder<double>);
CUMATRIX_NAME_TABLES(Bool, BasicHolder<bool>, BasicHolder<bool>);
CUMATRIX_NAME_TABLES(Int32Vector, BasicVectorHolder<int32>, BasicVectorHolder<int32>);
CUMATRIX_NAME_TABLES(Int32VectorVector, BasicVectorVectorHolder<int32>,
                     BasicVectorVectorHolder<int32>);
CUMATRIX_NAME_TABLES(Int32PairVector, BasicPairVectorHolder<int32>, BasicPairVectorHolder<int32>);
CUMATRIX_NAME_TABLES(BaseFloatPairVector, BasicPairVectorHolder<BaseFloat>,
                     BasicPairVectorHolder<BaseFloat>);
CUMATRIX_NAME_TABLES(Token, TokenHolder, TokenHolder);
CUMATRIX_NAME_TABLES(TokenVector, TokenVectorHolder, TokenVectorHolder);

}  // namespace kaldi

#undef CUMATRIX_NAME_OBJECT_TABLES
#undef CUMATRIX_NAME_TABLES
