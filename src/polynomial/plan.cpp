#include "polynomial/plan.hpp"

#include <array>

#include "backend/has_device.hpp"
#include "core/arrays.hpp"
#include "polynomial/roots.hpp"
#include "polynomial/staging.hpp"

namespace karyon::detail::polynomial_kernels {

namespace {

Index root_bytes(const ProductSetup& setup) {
  if (!setup.transforms()) return 0;
  return setup.length() * (setup.basis ? 8 * setup.basis->size : (setup.uses_own_prime() ? 16 : 8));
}

template <class Word>
Strided<Word, 3> axes_reversed(const Strided<Word, 3>& rows) {
  const auto& [data, extent, stride] = rows;
  return {data, {extent[2], extent[1], extent[0]}, {stride[2], stride[1], stride[0]}};
}

/// Calls `body(inputs, output)` on all items, in one go or in parts.
template <class Word, std::size_t Inputs, class Body>
void with_staged_rows(const ProductCall& call,
                      const std::array<Strided<const Word, 3>, Inputs>& inputs,
                      const Strided<Word, 3>& output, const Body& body) {
  Index item_bytes = staged_bytes(output);
  for (const auto& input : inputs) item_bytes += staged_bytes(input);
  const Index runs = item_bytes == 0 ? 0 : call.setup.staging.count / item_bytes / min_staged_items;
  if (runs == 0 || !call.setup.transforms()) return body(inputs, output);

  if constexpr (has_device) {
    const Index batch = output.extent[0];
    const Index items = equal_part(ceil_div(batch, min_staged_items), runs) * min_staged_items;
    for (Index first = 0; first < batch; first += items) {
      auto* unused = reinterpret_cast<Word*>(call.setup.staging.in(call.memory));
      const auto room_for = [&](const auto& rows) {
        const Strided<Word, 3> room = contiguous_like(unused, rows);
        unused += room.size();
        return room;
      };
      auto operands = inputs;
      for (auto& operand : operands) {
        const bool staged = staged_bytes(operand) > 0;
        operand = some_items(operand, first, items);
        if (!staged) continue;
        const auto room = room_for(operand);
        transpose_on_device(call.exec, operand, room);
        operand = read_only(room);
      }
      const auto results = some_items(output, first, items);
      if (staged_bytes(output) == 0) {
        body(operands, results);
        continue;
      }
      const auto room = room_for(results);
      body(operands, room);
      transpose_on_device(call.exec, read_only(axes_reversed(room)), axes_reversed(results));
    }
  }
}

}  // namespace

template <class Word>
const Multiplication<Word>& kernel_for(Executor exec, const ProductSetup& setup) {
  const Kernel kernel = choose_kernel(setup, machine_of(exec));
  if constexpr (has_device) {
    if (kernel == Kernel::device_limbs) return by_teams_in_limbs<Word>();
    if (kernel == Kernel::device_residues) return by_teams_in_residues<Word>();
    if constexpr (sizeof(Word) == 8) {
      if (kernel == Kernel::device_own_prime) return by_teams_in_own_prime(setup.target.modulus());
    }
    if (kernel == Kernel::device_long_products) return by_blocks<Word>(setup);
  }
  return kernel == Kernel::host_products ? by_lanes<Word>(setup.method) : by_schoolbook<Word>();
}

template <class Word>
ProductSetup plan_products(Executor exec, const ProductOptions& options, int log_length,
                           WorkspaceNeed need, std::optional<Index> staged_item_bytes) {
  const Machine machine = machine_of(exec);
  ProductSetup setup = choose_method(options, log_length, 8 * sizeof(Word), machine);
  Index staging = max_staging_bytes(machine);
  if (staged_item_bytes)
    staging = smaller(staging, (need.batch + min_staged_items) * *staged_item_bytes);
  setup.roots = setup.reserve<std::byte>(root_bytes(setup));
  setup.basis_copy = setup.reserve<ResidueBasis>(setup.basis ? 1 : 0);
  setup.workspace =
      setup.reserve<std::byte>(kernel_for<Word>(exec, setup).workspace_bytes(exec, setup, need));
  setup.staging = setup.reserve<std::byte>(staging);
  return setup;
}

void fill_tables(const ProductCall& call) {
  const auto& [exec, setup, memory] = call;
  if (!setup.transforms()) return;
  const Machine machine = machine_of(exec);
  std::byte* const roots = setup.roots.in(memory);
  if (setup.basis) {
    fill_basis_roots(exec, table_shape<std::uint32_t>(setup.log_length, machine), *setup.basis,
                     setup.basis_copy.in(memory),
                     reinterpret_cast<Multiplier<std::uint32_t>*>(roots));
  } else if (setup.uses_own_prime()) {
    const std::uint64_t prime = setup.target.modulus();
    fill_ntt_roots(exec, table_shape<std::uint64_t>(setup.log_length, machine),
                   {prime, negacyclic_root(prime, setup.length())}, roots);
  } else {
    fill_complex_roots(exec, fill_label, {setup.log_length - 1, 0},
                       reinterpret_cast<ComplexPoint<double>*>(roots));
  }
}

template <class Word>
void multiply_rows(const ProductCall& call, Strided<const Word, 3> a, Strided<const Word, 3> b,
                   Strided<Word, 3> c) {
  const Multiplication<Word>& kernel = kernel_for<Word>(call.exec, call.setup);
  with_staged_rows(call, std::array{a, b}, c, [&](const auto& operands, const auto& product) {
    kernel.multiply(call, operands[0], operands[1], product);
  });
}

template <class Word>
void apply_matrix(const ProductCall& call, PreparedMatrix<const std::byte> matrix,
                  Strided<const Word, 3> x, Strided<Word, 3> y) {
  const Multiplication<Word>& kernel = kernel_for<Word>(call.exec, call.setup);
  with_staged_rows(call, std::array{x}, y, [&](const auto& vectors, const auto& products) {
    kernel.apply(call, matrix, vectors[0], products);
  });
}

KARYON_INSTANTIATE(KARYON_WORDS, kernel_for)
KARYON_INSTANTIATE(KARYON_WORDS, plan_products)
KARYON_INSTANTIATE(KARYON_WORDS, multiply_rows)
KARYON_INSTANTIATE(KARYON_WORDS, apply_matrix)

}  // namespace karyon::detail::polynomial_kernels
