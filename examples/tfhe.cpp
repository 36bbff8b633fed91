// Adds two encrypted numbers by NAND gates, each of which is a TFHE bootstrap. The torus is the
// 32-bit words. This is a demonstration, and is not secure: its keys come from a fixed seed.
#include <karyon/polynomial.hpp>

#include <charconv>
#include <random>

#include "support/example.hpp"

namespace {

using Torus = std::uint32_t;
using Space = Kokkos::DefaultExecutionSpace;
/// A row for each encrypted bit: its mask, and then its body.
using Samples = npy::View<Torus, 2>;

constexpr int dimension = 630;  // of a sample's mask
constexpr int length = 1024;
constexpr int levels = 3;
constexpr int base_bits = 7;
constexpr int switch_levels = 8;
constexpr int switch_base_bits = 2;
constexpr double sample_noise = 0x1p17;
constexpr double key_noise = 0x1p7;
constexpr Torus eighth = 1 << 29;  // stands for true, and minus that for false
constexpr int width = 32;
constexpr int mask = 0;
constexpr int body = 1;

template <class View>
auto on_host(const View& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

template <class View>
auto on_device(const View& view) {
  return Kokkos::create_mirror_view_and_copy(Space::memory_space(), view);
}

/// Whoever holds the secrets.
class Client {
 public:
  Client() {
    for (Torus& bit : secret_) bit = random_() % 2;
    std::generate_n(ring_secret_.data(), length, [&] { return random_() % 2; });
  }

  Samples encrypt(std::uint32_t number) {
    const npy::View<Torus, 2, Kokkos::HostSpace> bits("bits", width, dimension + 1);
    for (int i = 0; i < width; ++i)
      encrypt((number >> i & 1) != 0 ? eighth : 0 - eighth, Kokkos::subview(bits, i, Kokkos::ALL));
    return on_device(bits);
  }

  [[nodiscard]] std::uint32_t decrypt(const Samples& samples) const {
    const auto bits = on_host(samples);
    std::uint32_t number = 0;
    for (int i = 0; i < width; ++i) {
      const Torus hidden = std::inner_product(secret_.begin(), secret_.end(), &bits(i, 0), Torus{});
      number |= (~(bits(i, dimension) - hidden) >> 31) << i;
    }
    return number;
  }

  /// Each bit of the secret times each weight of a digit, under the ring's secret.
  npy::View<Torus, 4> bootstrapping_key() {
    constexpr int rows = dimension * 2 * levels;
    const npy::View<Torus, 2, Kokkos::HostSpace> masks("masks", rows, length);
    std::generate_n(masks.data(), masks.size(), std::ref(random_));
    karyon::NegacyclicPlan<Torus> plan(Space(), length);
    const auto secret = on_device(ring_secret_);
    const karyon::PreparedOperand<Torus> prepared(Space(), plan, secret);
    const npy::View<Torus, 2> products("products", rows, length);
    plan.multiply(Space(), prepared, on_device(masks), products);
    const auto hidden = on_host(products);

    const npy::View<Torus, 4, Kokkos::HostSpace> key("key", dimension, 2 * levels, 2, length);
    for (int i = 0; i < rows; ++i) {
      const int step = i / (2 * levels);
      const int row = i % (2 * levels);
      for (int k = 0; k < length; ++k) {
        key(step, row, mask, k) = masks(i, k);
        key(step, row, body, k) = hidden(i, k) + noise(key_noise);
      }
      key(step, row, row / levels, 0) += secret_[step] << (32 - (row % levels + 1) * base_bits);
    }
    return on_device(key);
  }

  /// The other way round, with a sample in each column.
  Kokkos::View<Torus**> switching_key() {
    Kokkos::View<Torus**> key("switching key", dimension + 1, length * switch_levels);
    const auto samples = Kokkos::create_mirror_view(key);
    for (int i = 0; i < length * switch_levels; ++i)
      encrypt(ring_secret_(i / switch_levels) << (32 - (i % switch_levels + 1) * switch_base_bits),
              Kokkos::subview(samples, Kokkos::ALL, i));
    Kokkos::deep_copy(key, samples);
    return key;
  }

 private:
  Torus noise(double deviation) {
    return static_cast<Torus>(std::lround(deviation * normal_(random_)));
  }

  template <class Sample>
  void encrypt(Torus message, const Sample& sample) {
    sample(dimension) = message + noise(sample_noise);
    for (int j = 0; j < dimension; ++j) {
      sample(j) = random_();
      sample(dimension) += sample(j) * secret_[j];
    }
  }

  std::mt19937 random_{1};
  std::normal_distribution<double> normal_;
  std::array<Torus, dimension> secret_{};
  npy::View<Torus, 1, Kokkos::HostSpace> ring_secret_{"ring secret", length};
};

/// Whoever computes, with only the public keys.
struct Server {
  karyon::BlindRotationPlan<Torus> rotation;
  Kokkos::View<Torus**> switching_key;
  int gates = 0;

  /// Row by row. The phase of 1/8 - a - b is positive unless both are true.
  Samples nand(const Samples& a, const Samples& b) {
    const int count = a.extent_int(0);
    const npy::View<int, 2> exponents("exponents", count, dimension);
    const npy::View<Torus, 3> accumulators("accumulators", count, 2, length);
    Kokkos::parallel_for(
        count * length, KOKKOS_LAMBDA(int index) {
          const int item = index / length;
          const int k = index % length;
          constexpr Torus unit = (1U << 31) / length;
          const auto exponent = [&](int j, Torus constant) {
            return static_cast<int>((constant - a(item, j) - b(item, j) + unit / 2) / unit);
          };
          if (k < dimension) exponents(item, k) = exponent(k, 0);
          // Once the masks have turned it back, its constant term has the sign of the phase.
          accumulators(item, body, k) =
              (k + exponent(dimension, eighth)) / length % 2 == 0 ? eighth : 0 - eighth;
        });
    rotation.rotate(Space(), exponents, accumulators);
    gates += count;
    return extract_and_switch(accumulators);
  }

  /// The constant terms, as samples under the first secret again.
  [[nodiscard]] Samples extract_and_switch(const npy::View<Torus, 3>& accumulators) const {
    Samples samples("samples", accumulators.extent(0), dimension + 1);
    const auto key = switching_key;
    Kokkos::parallel_for(
        samples.size(), KOKKOS_LAMBDA(int index) {
          const int item = index / (dimension + 1);
          const int j = index % (dimension + 1);
          Torus sum = j == dimension ? accumulators(item, body, 0) : 0;
          for (int i = 0; i < length; ++i) {
            Torus word =
                i == 0 ? accumulators(item, mask, 0) : 0 - accumulators(item, mask, length - i);
            word += 1 << (31 - switch_levels * switch_base_bits);
            for (int level = 0; level < switch_levels; ++level)
              sum -= (word << level * switch_base_bits >> (32 - switch_base_bits)) *
                     key(j, i * switch_levels + level);
          }
          samples(item, j) = sum;
        });
    return samples;
  }

  /// Nine gates for each bit. Only the two that pass the carry on must wait for the bit before.
  Samples add(const Samples& a, const Samples& b) {
    const auto bit = [](const Samples& bits, int i) -> Samples {
      return Kokkos::subview(bits, std::pair(i, i + 1), Kokkos::ALL);
    };
    const Samples not_both = nand(a, b);
    const Samples differ = nand(nand(a, not_both), nand(b, not_both));
    const Samples carries("carries", width, dimension + 1);
    const Samples not_passed("not passed", width, dimension + 1);
    Kokkos::deep_copy(Kokkos::subview(carries, 0, dimension), 0 - eighth);
    for (int i = 0; i < width; ++i) {
      Kokkos::deep_copy(bit(not_passed, i), nand(bit(differ, i), bit(carries, i)));
      if (i + 1 < width)
        Kokkos::deep_copy(bit(carries, i + 1), nand(bit(not_both, i), bit(not_passed, i)));
    }
    return nand(nand(differ, not_passed), nand(carries, not_passed));
  }
};

std::uint32_t number_in(const std::string& text) {
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size())
    throw std::runtime_error("'" + text + "' is not a whole number from 0 to 4294967295");
  return number;
}

void add_under_encryption(const example::Arguments& arguments) {
  const std::uint32_t a = arguments.empty() ? 3141592653 : number_in(arguments[0]);
  const std::uint32_t b = arguments.empty() ? 271828182 : number_in(arguments[1]);
  Client client;
  const auto key = client.bootstrapping_key();
  Server server{{Space(), key, {.levels = levels, .base_bits = base_bits}}, client.switching_key()};
  const Samples left = client.encrypt(a);
  const Samples right = client.encrypt(b);

  const Kokkos::Timer timer;
  const std::uint32_t sum = client.decrypt(server.add(left, right));
  const double seconds = timer.seconds();
  std::cout << a << " + " << b << " decrypts to " << sum << ", modulo 2^32\n"
            << server.gates << " NAND gates, at " << std::lround(server.gates / seconds)
            << " gates a second\n"
            << "This is a demonstration, and is not secure: its keys come from a fixed seed.\n";
  if (sum != a + b) throw std::runtime_error("the sum is wrong");
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, "[A B]", 2, 2, add_under_encryption);
}
