// The external product of TFHE: an encrypted X^7 times a batch of encrypted messages, decrypted
// again. The torus is the 32-bit words. This shows the arithmetic; it is not a secure scheme.
#include <karyon/polynomial.hpp>

#include <random>

#include "support/example.hpp"

namespace {

using Torus = std::uint32_t;
using Space = Kokkos::DefaultExecutionSpace;
using Plan = karyon::NegacyclicPlan<Torus>;
using Prepared = karyon::PreparedOperand<Torus>;
using Polynomials = npy::View<Torus, 2>;
using Vectors = npy::View<Torus, 3>;

constexpr int length = 1024;
constexpr int batch = 16;
constexpr int levels = 3;
constexpr int digit_bits = 7;
constexpr int message_shift = 28;
constexpr int rotation = 7;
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

/// The key times the mask of each ciphertext.
auto hidden_parts(Plan& plan, const Prepared& key, const Vectors& ciphertexts) {
  const Polynomials products("products", ciphertexts.extent(0), length);
  plan.multiply(Space(), key, Kokkos::subview(ciphertexts, Kokkos::ALL, mask, Kokkos::ALL),
                products);
  return on_host(products);
}

/// (count, 2, N) on the host: random masks, and bodies of mask times key plus noise.
auto encrypted_zeros(Plan& plan, const Prepared& key, int count, std::mt19937& random) {
  npy::View<Torus, 3, Kokkos::HostSpace> zeros("ciphertexts", count, 2, length);
  std::generate_n(zeros.data(), zeros.size(), std::ref(random));
  const auto hidden = hidden_parts(plan, key, on_device(zeros));
  std::normal_distribution noise(0.0, 128.0);
  for (int i = 0; i < count; ++i) {
    for (int k = 0; k < length; ++k)
      zeros(i, body, k) = hidden(i, k) + static_cast<Torus>(std::lround(noise(random)));
  }
  return zeros;
}

/// X^rotation as a matrix of (mask or body, digit, N).
Prepared encrypted_rotation(Plan& plan, const Prepared& key, std::mt19937& random) {
  const auto columns = encrypted_zeros(plan, key, 2 * levels, random);
  for (int digit = 0; digit < 2 * levels; ++digit)
    columns(digit, digit / levels, rotation) += Torus{1}
                                                << (32 - digit_bits * (digit % levels + 1));
  const Vectors memory = on_device(columns);
  const Kokkos::View<Torus***, Kokkos::LayoutStride> transposed(
      memory.data(), Kokkos::LayoutStride(2, length, 2 * levels, 2 * length, length, 1));
  Prepared matrix(Space(), plan, transposed);
  Space().fence();
  return matrix;
}

/// The top digits of each word, in [-2^6, 2^6). Being small, they keep the product cheap.
Vectors decomposed(const Vectors& ciphertexts) {
  Vectors digits("digits", batch, 2 * levels, length);
  Kokkos::parallel_for(
      batch * 2 * length, KOKKOS_LAMBDA(int index) {
        const int item = index / length / 2;
        const int part = index / length % 2;
        constexpr int dropped = 32 - levels * digit_bits;
        constexpr Torus half = 1 << (digit_bits - 1);
        Torus rest = (ciphertexts(item, part, index % length) + (1 << (dropped - 1))) >> dropped;
        for (int level = levels - 1; level >= 0; --level, rest = (rest + half) >> digit_bits)
          digits(item, part * levels + level, index % length) = (rest + half) % (2 * half) - half;
      });
  return digits;
}

Torus message(int item, int k) { return static_cast<Torus>(item + k * k); }

void rotate_under_encryption(const example::Arguments& /*arguments*/) {
  const Space exec;
  std::mt19937 random(1);
  Plan plan(exec, length, {.terms = 2 * levels});
  const npy::View<Torus, 1, Kokkos::HostSpace> key_bits("key", length);
  std::generate_n(key_bits.data(), length, [&] { return random() % 2; });
  const auto secret = on_device(key_bits);
  const Prepared key(exec, plan, secret);

  const auto inputs = encrypted_zeros(plan, key, batch, random);
  for (int item = 0; item < batch; ++item) {
    for (int k = 0; k < length; ++k) inputs(item, body, k) += message(item, k) << message_shift;
  }
  const Prepared matrix = encrypted_rotation(plan, key, random);
  const Vectors digits = decomposed(on_device(inputs));
  const Vectors products("products", batch, 2, length);
  plan.multiply(exec, matrix, digits, products);

  const auto outputs = on_host(products);
  const auto hidden = hidden_parts(plan, key, products);
  int right = 0;
  for (int item = 0; item < batch; ++item) {
    for (int k = 0; k < length; ++k) {
      const Torus expected =
          k < rotation ? 0 - message(item, k - rotation + length) : message(item, k - rotation);
      const Torus noise = outputs(item, body, k) - hidden(item, k) - (expected << message_shift);
      right += (noise + (1 << (message_shift - 1))) >> message_shift == 0 ? 1 : 0;
    }
  }
  std::cout << right << " of " << batch * length
            << " coefficients decrypt to the rotated message\n";
  if (right != batch * length) throw std::runtime_error("the decryption is wrong");
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, "", 0, 0, rotate_under_encryption);
}
