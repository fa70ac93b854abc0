// A restricted Boltzmann machine, on the selected device.
#pragma once

#include <iosfwd>
#include <string>

#include "cudamatrix/cu-matrix.h"
#include "cudamatrix/cu-rand-class.h"
#include "cudamatrix/rbm/rbm-columns.h"
#include "cudamatrix/rbm/rbm-layer.h"

namespace kaldi {

/// A restricted Boltzmann machine, on the selected device. With the weights W, its energy is `-h' *
/// W * v`, plus a term for each unit that RbmUnits gives.
///
/// Each row of a matrix is one state of a layer. Outputs must already have their size.
class Rbm {
 public:
  Rbm() = default;
  /// A model of the given sizes, or of the given layers. The weights start at 0, and so do new
  /// biases.
  Rbm(int32 num_visible, int32 num_hidden, RbmUnits visible_units = RbmUnits::kBernoulli,
      RbmUnits hidden_units = RbmUnits::kBernoulli);
  Rbm(RbmLayer visible, RbmLayer hidden);

  /// The number of units in each layer.
  int32 NumVisible() const { return weights_.NumCols(); }
  int32 NumHidden() const { return weights_.NumRows(); }
  /// The kind of unit in each layer.
  RbmUnits VisibleUnits() const { return visible_.Units(); }
  RbmUnits HiddenUnits() const { return hidden_.Units(); }
  /// Whether both layers are Bernoulli.
  bool IsBinary() const {
    return VisibleUnits() == RbmUnits::kBernoulli && HiddenUnits() == RbmUnits::kBernoulli;
  }

  /// The parameters, to read or to change. The weights have a row for each hidden unit.
  CuMatrixBase<float>& Weights() { return weights_; }
  CuVectorBase<float>& VisibleBias() { return visible_.Bias(); }
  CuVectorBase<float>& HiddenBias() { return hidden_.Bias(); }
  const CuMatrixBase<float>& Weights() const { return weights_; }
  const CuVectorBase<float>& VisibleBias() const { return visible_.Bias(); }
  const CuVectorBase<float>& HiddenBias() const { return hidden_.Bias(); }
  /// The layers, to read.
  const RbmLayer& VisibleLayer() const { return visible_; }
  const RbmLayer& HiddenLayer() const { return hidden_; }
  /// Each layer's RbmLayer::Shapes, to change.
  CuMatrixBase<float>& VisibleShapes() { return visible_.Shapes(); }
  CuMatrixBase<float>& HiddenShapes() { return hidden_.Shapes(); }

  /// The means of one layer, given the states of the other.
  void HiddenMeans(const CuMatrixBase<float>& visible, CuMatrixBase<float>* means) const;
  void VisibleMeans(const CuMatrixBase<float>& hidden, CuMatrixBase<float>* means) const;

  /// Draws one layer, given the states of the other. If `means` is not null, it receives the means
  /// too. A Philox generator is the faster one here.
  void SampleHidden(const CuMatrixBase<float>& visible, CuRand<float>* rand,
                    CuMatrixBase<float>* states, CuMatrixBase<float>* means = nullptr) const;
  void SampleVisible(const CuMatrixBase<float>& hidden, CuRand<float>* rand,
                     CuMatrixBase<float>* states, CuMatrixBase<float>* means = nullptr) const;

  /// The free energy F(v) of each row, in double, where `p(v) = exp(-F(v)) / Z`.
  void FreeEnergy(const CuMatrixBase<float>& visible, CuVectorBase<double>* energies) const;

  /// The same distribution, with the layers exchanged. It has no scaling, columns or landmarks.
  Rbm Transposed() const;

  /// A model may record how its data was standardised: `unit = (data - mean) / stddev`. No other
  /// member applies this scaling.
  void SetScaling(const CuVectorBase<float>& means, const CuVectorBase<float>& stddevs);
  bool HasScaling() const { return data_means_.Dim() > 0; }
  const CuVectorBase<float>& DataMeans() const { return data_means_; }
  const CuVectorBase<float>& DataStddevs() const { return data_stddevs_; }

  /// What the model records about the columns of its data.
  void SetColumns(RbmColumns columns);
  const RbmColumns& Columns() const { return columns_; }

  /// Rows of visible means, one for each region that training found. The search for the model's
  /// modes starts at them, among other places.
  void SetLandmarks(const MatrixBase<float>& landmarks);
  const MatrixBase<float>& Landmarks() const { return landmarks_; }

  /// Whether Kaldi has these kinds of unit, which includes variances of 1.
  bool HasKaldisUnits() const;

  /// Reads or writes Kaldi's `<Rbm>` format. A model that Kaldi would misread has a form that Kaldi
  /// refuses. A failed read changes nothing.
  void Read(std::istream& is, bool binary);
  void Write(std::ostream& os, bool binary) const;
  /// Writes the network that maps data to the hidden means, in the format of Kaldi's nnet1.
  void WriteAsNnet(std::ostream& os, bool binary) const;

 private:
  RbmLayer visible_, hidden_;
  CuMatrix<float> weights_;
  CuVector<float> data_means_, data_stddevs_;
  RbmColumns columns_;
  Matrix<float> landmarks_;
};

}  // namespace kaldi
