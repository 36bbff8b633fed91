#include "polynomial/plan.hpp"

#include <array>

#include "backend/has_device.hpp"
#include "core/arrays.hpp"
#include "polynomial/roots.hpp"
#include "polynomial/schemes.hpp"
#include "polynomial/staging.hpp"

namespace karyon::detail::polynomial_kernels {

namespace {

template <class Word>
Strided<Word, 3> axes_reversed(const Strided<Word, 3>& rows) {
  const auto& [data, extent, stride] = rows;
  return {data, {extent[2], extent[1], extent[0]}, {stride[2], stride[1], stride[0]}};
}

template <class Word>
void transpose(Executor exec, Strided<const Word, 3> from, Strided<Word, 3> to) {
  if constexpr (has_device) {
    if (on_device(exec)) return transpose_on_device(exec, from, to);
  }
  transpose_on_host(exec, from, to);
}

/// Calls `body(inputs, output)` on all items, in one go or in parts.
template <class Word, std::size_t Inputs, class Body>
void with_staged_rows(const ProductCall& call,
                      const std::array<Polynomials<const Word>, Inputs>& inputs,
                      const Polynomials<Word>& output, const Body& body) {
  Index item_bytes = 0;
  // Host vectors that have short polynomials side by side need those to have one prime.
  bool by_primes = !on_device(call.exec) && call.setup.length() < min_length_along_lanes;
  const auto count = [&](const auto& rows) {
    item_bytes += staged_bytes(rows);
    by_primes = by_primes || (staged_bytes(rows) > 0 && rows.gap != 0);
  };
  std::ranges::for_each(inputs, count);
  count(output);
  const Index runs = item_bytes == 0 ? 0 : call.setup.staging.count / item_bytes / min_staged_items;
  if (runs == 0) return body(inputs, output);

  const Index batch = output.extent[0];
  // A host thread should have a whole line of each, if there is room.
  const Index step = runs > 1 && !on_device(call.exec) ? 2 : 1;
  const Index most =
      equal_part(ceil_div(batch, step * min_staged_items), runs / step) * step * min_staged_items;
  for (Index first = 0, items = 0; first < batch; first += items) {
    items = smaller((by_primes ? output.turns.end_of_turn(first, batch) : batch) - first, most);
    auto* unused = reinterpret_cast<Word*>(call.setup.staging.in(call.memory));
    const auto room_for = [&](const auto& rows) {
      const Polynomials<Word> room{contiguous_like(unused, rows.strided()), rows.turns};
      unused += room.size();
      return room;
    };
    auto operands = inputs;
    for (auto& operand : operands) {
      const bool staged = staged_bytes(operand) > 0;
      operand = operand.part(first, items);
      if (!staged) continue;
      const auto room = room_for(operand);
      transpose(call.exec, operand.strided(), room.strided());
      operand = read_only(room);
    }
    const auto results = output.part(first, items);
    if (staged_bytes(output) == 0) {
      body(operands, results);
      continue;
    }
    const auto room = room_for(results);
    body(operands, room);
    transpose(call.exec, read_only(axes_reversed(room.strided())),
              axes_reversed(results.strided()));
  }
}

template <class Scheme>
const Multiplication<typename Scheme::Word>& by_device_ntts(Kernel kernel) {
  return kernel == Kernel::device_long_products ? by_blocks<Scheme>() : by_teams<Scheme>();
}

template <class Word>
const Multiplication<Word>& by_device(Kernel kernel, const ProductSetup& setup) {
  if (kernel == Kernel::device_short_products) return short_by_threads<Word>(setup);
  if (kernel == Kernel::device_limbs) return by_teams<LimbScheme<Word>>();
  if (setup.basis) return by_device_ntts<ResidueScheme<Word>>(kernel);
  using Middle = std::conditional_t<sizeof(Word) == 8, DoubleDomain, WideDomain>;
  return for_own_primes<Word, Middle>(
      setup.own.arithmetic,
      [&]<class Domain>(std::type_identity<Domain>) -> const Multiplication<Word>& {
        return by_device_ntts<OwnPrimeScheme<Domain, Word>>(kernel);
      });
}

}  // namespace

template <class Word>
const Multiplication<Word>& kernel_for(Executor exec, const ProductSetup& setup) {
  const Kernel kernel = choose_kernel(setup, machine_of(exec));
  if constexpr (has_device) {
    if (on_device(exec)) return by_device<Word>(kernel, setup);
  }
  return kernel == Kernel::host_products ? by_host_vectors<Word>(setup)
                                         : short_by_lanes<Word>(setup);
}

template <class Word>
ProductSetup plan_products(Executor exec, const ProductOptions& options, int log_length,
                           WorkspaceNeed need, std::optional<Index> staged_item_bytes) {
  const Machine machine = machine_of(exec);
  ProductSetup setup = choose_method(options, log_length, 8 * sizeof(Word), machine);
  choose_roots(setup.own, log_length, need.prepared);
  Index staging = max_staging_bytes(machine, setup, sizeof(Word));
  if (staged_item_bytes)
    staging = smaller(staging, (need.batch + 2 * min_staged_items) * *staged_item_bytes);
  const Index tables = !setup.transforms() ? 0 : setup.basis ? setup.basis->size : 1;
  setup.roots = setup.reserve<std::byte>(setup.uses_own_prime()
                                             ? reserve_domains(setup, setup.own, log_length)
                                             : 8 * tables * setup.length());
  setup.basis_copy = setup.reserve<ResidueBasis>(setup.basis ? 1 : 0);
  setup.workspace =
      setup.reserve<std::byte>(kernel_for<Word>(exec, setup).workspace_bytes(exec, setup, need));
  setup.staging = setup.reserve<std::byte>(staging);
  return setup;
}

void fill_tables(const ProductCall& call) {
  const auto& [exec, setup, memory] = call;
  const Machine machine = machine_of(exec);
  std::byte* const roots = setup.roots.in(memory);
  if (setup.basis) {
    fill_basis_roots(exec, table_shape_for(RingKind::narrow_words, setup.log_length, machine),
                     *setup.basis, setup.basis_copy.in(memory),
                     reinterpret_cast<Multiplier<std::uint32_t>*>(roots));
  } else if (setup.uses_own_prime()) {
    write_domains(exec, setup.own, setup.log_length, memory);
    fill_ntt_roots(exec, setup.own,
                   table_shape_for(setup.own.arithmetic, setup.log_length, machine), memory, roots);
  } else if (setup.transforms()) {
    fill_complex_roots(exec, fill_label,
                       table_shape_for(RingKind::complex, setup.log_length - 1, machine),
                       reinterpret_cast<ComplexPoint<double>*>(roots));
  }
}

template <class Word>
void multiply_rows(const ProductCall& call, Polynomials<const Word> a, Polynomials<const Word> b,
                   Polynomials<Word> c) {
  const Multiplication<Word>& kernel = kernel_for<Word>(call.exec, call.setup);
  with_staged_rows(call, std::array{a, b}, c, [&](const auto& operands, const auto& product) {
    kernel.multiply(call, operands[0], operands[1], product);
  });
}

template <class Word>
void apply_matrix(const ProductCall& call, PreparedMatrix<const std::byte> matrix,
                  Polynomials<const Word> x, Polynomials<Word> y) {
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
