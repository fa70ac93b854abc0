#pragma once

#include "matrix/kaldi-matrix.h"
#include "util/kaldi-table.h"

namespace kaldi {

using SequentialBaseFloatMatrixReader = SequentialTableReader<KaldiObjectHolder<Matrix<BaseFloat>>>;
using SequentialDoubleMatrixReader = SequentialTableReader<KaldiObjectHolder<Matrix<double>>>;
using SequentialBaseFloatVectorReader = SequentialTableReader<KaldiObjectHolder<Vector<BaseFloat>>>;
using SequentialDoubleVectorReader = SequentialTableReader<KaldiObjectHolder<Vector<double>>>;

using BaseFloatMatrixWriter = TableWriter<KaldiObjectHolder<MatrixBase<BaseFloat>>>;
using DoubleMatrixWriter = TableWriter<KaldiObjectHolder<MatrixBase<double>>>;
using BaseFloatVectorWriter = TableWriter<KaldiObjectHolder<VectorBase<BaseFloat>>>;
using DoubleVectorWriter = TableWriter<KaldiObjectHolder<VectorBase<double>>>;

}  // namespace kaldi
