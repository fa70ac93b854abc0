// A restricted Boltzmann machine, on the selected device.
#pragma once

#include <iosfwd>
#include <string>

#include "cudamatrix/cu-matrix.h"
#include "cudamatrix/cu-rand-class.h"
#include "cudamatrix/rbm/rbm-columns.h"

namespace kaldi {

/// A Bernoulli unit is 0 or 1. A Gaussian unit has a variance of 1.
enum class RbmUnits { kBernoulli, kGaussian };

/// "bern" or "gauss", as in Kaldi's files.
const char* RbmUnitsName(RbmUnits units);
/// Also takes "bernoulli" and "gaussian", in any case.
RbmUnits RbmUnitsFromName(const std::string& name);

/// With weights W and biases a and b, the energy is -h'Wv, plus a term for each unit: -a v if it is
/// Bernoulli, and (v - a)^2 / 2 if it is Gaussian.
///
/// Each row of a matrix is one state of a layer. Outputs must have their size already.
class Rbm {
 public:
  Rbm() = default;
  /// The parameters start at 0.
  Rbm(int32 num_visible, int32 num_hidden, RbmUnits visible_units = RbmUnits::kBernoulli,
      RbmUnits hidden_units = RbmUnits::kBernoulli);

  int32 NumVisible() const { return weights_.NumCols(); }
  int32 NumHidden() const { return weights_.NumRows(); }
  RbmUnits VisibleUnits() const { return visible_units_; }
  RbmUnits HiddenUnits() const { return hidden_units_; }
  bool IsBinary() const {
    return visible_units_ == RbmUnits::kBernoulli && hidden_units_ == RbmUnits::kBernoulli;
  }

  /// A row for each hidden unit.
  CuMatrixBase<float>& Weights() { return weights_; }
  CuVectorBase<float>& VisibleBias() { return visible_bias_; }
  CuVectorBase<float>& HiddenBias() { return hidden_bias_; }
  const CuMatrixBase<float>& Weights() const { return weights_; }
  const CuVectorBase<float>& VisibleBias() const { return visible_bias_; }
  const CuVectorBase<float>& HiddenBias() const { return hidden_bias_; }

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

  /// The same distribution, with the layers exchanged. It has no scaling or columns.
  Rbm Transposed() const;

  // A model may record how its data was standardised: unit = (data - mean) / stddev. Everything
  // above works on units, not on data.
  void SetScaling(const CuVectorBase<float>& means, const CuVectorBase<float>& stddevs);
  bool HasScaling() const { return data_means_.Dim() > 0; }
  const CuVectorBase<float>& DataMeans() const { return data_means_; }
  const CuVectorBase<float>& DataStddevs() const { return data_stddevs_; }

  void SetColumns(RbmColumns columns);
  const RbmColumns& Columns() const { return columns_; }

  /// Kaldi's <Rbm> format, which with a scaling is one that Kaldi refuses. A failed read changes
  /// nothing.
  void Read(std::istream& is, bool binary);
  void Write(std::ostream& os, bool binary) const;
  /// The network from data to the hidden means, in the format of Kaldi's nnet1.
  void WriteAsNnet(std::ostream& os, bool binary) const;

 private:
  CuMatrix<float> weights_;
  CuVector<float> visible_bias_, hidden_bias_, data_means_, data_stddevs_;
  RbmColumns columns_;
  RbmUnits visible_units_ = RbmUnits::kBernoulli, hidden_units_ = RbmUnits::kBernoulli;
};

}  // namespace kaldi
