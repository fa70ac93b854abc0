// A restricted Boltzmann machine, on the selected device.
#pragma once

#include <iosfwd>
#include <string>

#include "cudamatrix/cu-matrix.h"
#include "cudamatrix/cu-rand-class.h"
#include "cudamatrix/rbm/rbm-columns.h"
#include "cudamatrix/rbm/rbm-layer.h"

namespace kaldi {

/// With the weights W, the energy is -h'Wv plus a term for each unit, as RbmUnits says.
///
/// Each row of a matrix is one state of a layer. Outputs must have their size already.
class Rbm {
 public:
  Rbm() = default;
  /// The weights and biases start at 0.
  Rbm(int32 num_visible, int32 num_hidden, RbmUnits visible_units = RbmUnits::kBernoulli,
      RbmUnits hidden_units = RbmUnits::kBernoulli);
  Rbm(RbmLayer visible, RbmLayer hidden);

  int32 NumVisible() const { return weights_.NumCols(); }
  int32 NumHidden() const { return weights_.NumRows(); }
  RbmUnits VisibleUnits() const { return visible_.Units(); }
  RbmUnits HiddenUnits() const { return hidden_.Units(); }
  bool IsBinary() const {
    return VisibleUnits() == RbmUnits::kBernoulli && HiddenUnits() == RbmUnits::kBernoulli;
  }

  /// A row for each hidden unit.
  CuMatrixBase<float>& Weights() { return weights_; }
  CuVectorBase<float>& VisibleBias() { return visible_.Bias(); }
  CuVectorBase<float>& HiddenBias() { return hidden_.Bias(); }
  const CuMatrixBase<float>& Weights() const { return weights_; }
  const CuVectorBase<float>& VisibleBias() const { return visible_.Bias(); }
  const CuVectorBase<float>& HiddenBias() const { return hidden_.Bias(); }
  const RbmLayer& VisibleLayer() const { return visible_; }
  const RbmLayer& HiddenLayer() const { return hidden_; }
  CuMatrixBase<float>& VisibleShapes() { return visible_.Shapes(); }
  CuMatrixBase<float>& HiddenShapes() { return hidden_.Shapes(); }

  // The mean of one layer, given the other.
  void HiddenMeans(const CuMatrixBase<float>& visible, CuMatrixBase<float>* means) const;
  void VisibleMeans(const CuMatrixBase<float>& hidden, CuMatrixBase<float>* means) const;

  // A draw of one layer, given the other. Its means go to `means` if that is given.
  void SampleHidden(const CuMatrixBase<float>& visible, CuRand<float>* rand,
                    CuMatrixBase<float>* states, CuMatrixBase<float>* means = nullptr) const;
  void SampleVisible(const CuMatrixBase<float>& hidden, CuRand<float>* rand,
                     CuMatrixBase<float>* states, CuMatrixBase<float>* means = nullptr) const;

  /// F(v) for each row, where p(v) = exp(-F(v)) / Z.
  void FreeEnergy(const CuMatrixBase<float>& visible, CuVectorBase<double>* energies) const;

  /// The same distribution, with the layers exchanged. It has no scaling, columns or landmarks.
  Rbm Transposed() const;

  // A model may record how its data was standardised: unit = (data - mean) / stddev. Everything
  // above works on units, not on data.
  void SetScaling(const CuVectorBase<float>& means, const CuVectorBase<float>& stddevs);
  bool HasScaling() const { return data_means_.Dim() > 0; }
  const CuVectorBase<float>& DataMeans() const { return data_means_; }
  const CuVectorBase<float>& DataStddevs() const { return data_stddevs_; }

  void SetColumns(RbmColumns columns);
  const RbmColumns& Columns() const { return columns_; }

  /// Rows of visible means, one in each region that training found. The search for the model's
  /// modes starts at them, among other places.
  void SetLandmarks(const MatrixBase<float>& landmarks);
  const MatrixBase<float>& Landmarks() const { return landmarks_; }

  /// Whether Kaldi has these units, with variances of 1.
  bool HasKaldisUnits() const;

  /// Kaldi's <Rbm> format, or one that Kaldi refuses if it would misread the model. A failed read
  /// changes nothing.
  void Read(std::istream& is, bool binary);
  void Write(std::ostream& os, bool binary) const;
  /// The network from data to the hidden means, in the format of Kaldi's nnet1.
  void WriteAsNnet(std::ostream& os, bool binary) const;

 private:
  RbmLayer visible_, hidden_;
  CuMatrix<float> weights_;
  CuVector<float> data_means_, data_stddevs_;
  RbmColumns columns_;
  Matrix<float> landmarks_;
};

}  // namespace kaldi
