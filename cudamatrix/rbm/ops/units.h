// The kinds of unit, each as one struct. A unit of value x has the log weight
//   activation * x + Curve(x) + Offset(bias),
// where its activation is its bias plus the weighted sum of the other layer. LogMass is the
// logarithm of that weight, less the offset, summed over x.
#pragma once

#include "cudamatrix/rbm/ops/half-normal.h"

namespace kaldi::internal::rbm {

/// A unit's parameters beside its bias. A kind uses the first kShapes of them.
struct Shape {
  float precision, negative_precision, kink;
};

enum class Noise { kUniform, kNormal };

/// A value that the data never has must still be possible.
constexpr float kRarest = 0.001F;

/// It is `known` if x is NaN. A GPU takes one instruction for it, and the CPU's compiler vectorises
/// only the comparison.
CUMATRIX_HOST_DEVICE float Larger(float x, float known) {
#ifdef __CUDA_ARCH__
  return fmaxf(x, known);
#else
  return x > known ? x : known;
#endif
}

struct Discrete {
  static constexpr bool kIsReal = false;
  static constexpr int kShapes = 0;
  static constexpr Noise kNoise = Noise::kUniform;

  CUMATRIX_HOST_DEVICE static double Curve(double /*value*/, Shape /*shape*/) { return 0; }
  CUMATRIX_HOST_DEVICE static double Offset(double /*bias*/, Shape /*shape*/) { return 0; }
};

struct Bernoulli : Discrete {
  static constexpr const char *kName = "bernoulli", *kNameInFiles = "bern";
  static constexpr const char* kRule =
      "Bernoulli units take 0 to 1, so scale the data, or use Gaussian visible units";
  static constexpr float kOff = 0;

  CUMATRIX_HOST_DEVICE static bool Takes(float x) { return x >= 0 && x <= 1; }
  CUMATRIX_HOST_DEVICE static float LogMass(float activation, Shape /*shape*/) {
    return portable::SoftPlus(activation);
  }
  CUMATRIX_HOST_DEVICE static float Mean(float activation, Shape /*shape*/) {
    return portable::Sigmoid(activation);
  }
  CUMATRIX_HOST_DEVICE static float Draw(float uniform, float activation, Shape shape) {
    return uniform < Mean(activation, shape) ? 1 : 0;
  }
  CUMATRIX_HOST_DEVICE static float BiasFor(float mean, Shape /*shape*/) {
    const double p = mean < kRarest ? kRarest : (mean > 1 - kRarest ? 1 - kRarest : mean);
    return static_cast<float>(portable::Log(p / (1 - p)));
  }
};

struct Spin : Discrete {
  static constexpr const char *kName = "spin", *kNameInFiles = kName;
  static constexpr const char* kRule = "spins take -1 and 1";
  static constexpr float kOff = -1;

  CUMATRIX_HOST_DEVICE static bool Takes(float x) { return std::abs(x) == 1; }
  CUMATRIX_HOST_DEVICE static float LogMass(float activation, Shape /*shape*/) {
    return std::abs(activation) + portable::SoftPlus(-2 * std::abs(activation));
  }
  CUMATRIX_HOST_DEVICE static float Mean(float activation, Shape /*shape*/) {
    return portable::Tanh(activation);
  }
  CUMATRIX_HOST_DEVICE static float Draw(float uniform, float activation, Shape shape) {
    return 2 * Bernoulli::Draw(uniform, 2 * activation, shape) - 1;
  }
  CUMATRIX_HOST_DEVICE static float BiasFor(float mean, Shape shape) {
    return Bernoulli::BiasFor((mean + 1) / 2, shape) / 2;
  }
};

/// A site has a unit for each of its states, and exactly one of them is 1. So these functions take
/// the inputs and the biases of a whole site.
struct Categorical : Discrete {
  static constexpr const char *kName = "categorical", *kNameInFiles = kName;
  static constexpr const char* kRule = "categorical units take 0 and 1, with one 1 in each site";

  CUMATRIX_HOST_DEVICE static bool Takes(float x) { return x == 0 || x == 1; }
  CUMATRIX_HOST_DEVICE static float Largest(const float* inputs, const float* biases, int32 count) {
    float largest = inputs[0] + biases[0];
    for (int32 i = 1; i < count; ++i)
      largest = inputs[i] + biases[i] > largest ? inputs[i] + biases[i] : largest;
    return largest;
  }
  CUMATRIX_HOST_DEVICE static float Weight(float activation, float largest) {
    constexpr float kLog2OfE = 1.442695041F, kLeast = -120;
    return portable::Exp2OfModest(Larger((activation - largest) * kLog2OfE, kLeast));
  }
  CUMATRIX_HOST_DEVICE static float LogMass(const float* inputs, const float* biases, int32 count) {
    const float largest = Largest(inputs, biases, count);
    float total = 0;
    for (int32 i = 0; i < count; ++i) total += Weight(inputs[i] + biases[i], largest);
    return largest + portable::Log(total);
  }
  /// Turns the inputs into weights of 1 at most, and gives their sum.
  CUMATRIX_HOST_DEVICE static float Weigh(float* units, const float* biases, int32 count) {
    const float largest = Largest(units, biases, count);
    for (int32 i = 0; i < count; ++i) units[i] = Weight(units[i] + biases[i], largest);
    float total = 0;
    for (int32 i = 0; i < count; ++i) total += units[i];
    return total;
  }
  /// The state whose weight holds this place in their running sum.
  CUMATRIX_HOST_DEVICE static int32 Pick(const float* weights, int32 count, float place) {
    int32 state = 0;
    float total = 0;
    for (int32 i = 0; i + 1 < count; ++i) state += (total += weights[i]) <= place ? 1 : 0;
    return state;
  }
  CUMATRIX_HOST_DEVICE static float BiasFor(float mean, Shape /*shape*/) {
    return portable::Log(mean + kRarest / 4);
  }
};

struct Continuous {
  static constexpr bool kIsReal = true;
  static constexpr const char* kRule = "remove the row, or fill in the value";

  CUMATRIX_HOST_DEVICE static bool Takes(float x) {
    return std::abs(x) < portable::kInfinity<float>;
  }
};

/// Its variance is 1 / precision, and its mean is the activation times that.
struct Gaussian : Continuous {
  static constexpr const char *kName = "gaussian", *kNameInFiles = "gauss";
  static constexpr int kShapes = 1;
  static constexpr Noise kNoise = Noise::kNormal;

  CUMATRIX_HOST_DEVICE static double Curve(double value, Shape shape) {
    return -0.5 * shape.precision * value * value;
  }
  CUMATRIX_HOST_DEVICE static double Offset(double bias, Shape shape) {
    return -0.5 * bias * bias / shape.precision;
  }
  CUMATRIX_HOST_DEVICE static float LogMass(float activation, Shape shape) {
    return 0.5F * activation * Mean(activation, shape) +
           (kLogOfRootTwoPi - 0.5F * portable::LogOfPositive(shape.precision));
  }
  CUMATRIX_HOST_DEVICE static float Mean(float activation, Shape shape) {
    return activation / shape.precision;
  }
  CUMATRIX_HOST_DEVICE static float Draw(float normal, float activation, Shape shape) {
    return Mean(activation, shape) + normal / portable::SqrtOfPositive(shape.precision);
  }
  CUMATRIX_HOST_DEVICE static float BiasFor(float mean, Shape shape) {
    return mean * shape.precision;
  }
};

/// The double rectified unit of Tubiana, Cocco and Monasson (2019). Its curve has a precision on
/// each side of 0, and kink * |x|, so it is a mixture of two normals that are cut off there.
struct Drelu : Continuous {
  static constexpr const char *kName = "drelu", *kNameInFiles = kName;
  static constexpr int kShapes = 3;
  static constexpr Noise kNoise = Noise::kUniform;

  struct Sides {
    float up_scale, down_scale;
    HalfNormal up, down;
    float log_odds;  ///< Of being above 0.

    CUMATRIX_HOST_DEVICE Sides(float activation, Shape shape)
        : up_scale(1 / portable::SqrtOfPositive(shape.precision)),
          down_scale(1 / portable::SqrtOfPositive(shape.negative_precision)),
          up((shape.kink + activation) * up_scale),
          down((shape.kink - activation) * down_scale),
          log_odds(up.log_mass - down.log_mass + portable::LogOfPositive(up_scale / down_scale)) {}
  };

  /// The means of the positive and negative parts of x, and of their squares.
  struct Moments {
    float up, down, up_square, down_square;
  };

  CUMATRIX_HOST_DEVICE static double Curve(double value, Shape shape) {
    const double precision = value > 0 ? shape.precision : shape.negative_precision;
    return shape.kink * std::abs(value) - 0.5 * precision * value * value;
  }
  CUMATRIX_HOST_DEVICE static double Offset(double /*bias*/, Shape /*shape*/) { return 0; }
  CUMATRIX_HOST_DEVICE static float LogMass(float activation, Shape shape) {
    const Sides sides(activation, shape);
    const bool is_up = sides.log_odds > 0;
    return (is_up ? sides.up.log_mass : sides.down.log_mass) +
           portable::LogOfPositive((is_up ? sides.up_scale : sides.down_scale) *
                                   (1 + portable::Decay(sides.log_odds)));
  }
  CUMATRIX_HOST_DEVICE static Moments MomentsOf(float activation, Shape shape) {
    const Sides sides(activation, shape);
    const float chance = portable::Sigmoid(sides.log_odds);
    const float up = chance * sides.up_scale, down = (1 - chance) * sides.down_scale;
    return {up * sides.up.mean, down * sides.down.mean, up * sides.up_scale * sides.up.MeanSquare(),
            down * sides.down_scale * sides.down.MeanSquare()};
  }
  CUMATRIX_HOST_DEVICE static float Mean(float activation, Shape shape) {
    const Moments moments = MomentsOf(activation, shape);
    return moments.up - moments.down;
  }
  CUMATRIX_HOST_DEVICE static float Draw(float uniform, float activation, Shape shape) {
    const Sides sides(activation, shape);
    const float chance = portable::Sigmoid(sides.log_odds);
    const bool is_up = uniform < chance;
    const float size =
        HalfNormal::Quantile(is_up ? sides.up.slope : sides.down.slope,
                             is_up ? sides.up.log_of_share : sides.down.log_of_share,
                             (is_up ? uniform : 1 - uniform) / (is_up ? chance : 1 - chance));
    return size * (is_up ? sides.up_scale : -sides.down_scale);
  }
  /// The mean rises with the activation, so halving finds it.
  CUMATRIX_HOST_DEVICE static float BiasFor(float mean, Shape shape) {
    float step = (std::abs(mean) + 1) * (1 + shape.precision + shape.negative_precision) +
                 std::abs(shape.kink);
    float bias = 0;
    for (int n = 0; n < 20; ++n, step /= 2) bias += Mean(bias, shape) < mean ? step : -step;
    return bias;
  }
};

}  // namespace kaldi::internal::rbm

/// The kinds whose units are independent of each other.
#define CUMATRIX_RBM_SINGLE_KINDS(X) X(Bernoulli) X(Spin) X(Gaussian) X(Drelu)
