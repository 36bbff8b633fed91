// The host products. Threads share out the items.
#include "polynomial/host/product_worker.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

template <class Scheme, bool Along>
class ByVectors final : public ByScheme<Scheme> {
  using Word = typename Scheme::Word;
  using typename Multiplication<Word>::Input;
  using typename Multiplication<Word>::Output;
  using Worker = ProductWorker<Scheme, Along>;

  [[nodiscard]] Index workspace_bytes(Executor exec, const ProductSetup& setup,
                                      WorkspaceNeed need) const override {
    return lane_workers(exec, ceil_div(need.batch, Worker::items), setup.length()) *
           Worker::bytes(scheme_of<Scheme>(setup), setup.terms, need.prepared);
  }

  [[nodiscard]] PreparedOrder prepared_order(const ProductSetup& setup) const override {
    return {setup.log_length, Along ? levels_of<Scheme::Lanes::count> : 0};
  }

  /// Calls `body(worker, group)` for each group of the items.
  template <class Body>
  static void for_each_group(const ProductCall& call, const char* label, const Input& rows,
                             bool prepared, int most_workers, const Body& body) {
    const auto scheme = scheme_of<Scheme>(call.setup, call.memory);
    const Index bytes = Worker::bytes(scheme, call.setup.terms, prepared);
    const ItemGroups groups(rows.extent[0], rows.turns, Worker::items);
    const auto workers = static_cast<int>(
        std::min<Index>({most_workers, lane_workers(call.exec, groups.count(), call.setup.length()),
                         call.setup.workspace.count / bytes}));
    for_each_worker(call.exec, label, groups.count(), workers, [&](WorkerRange own) {
      Worker worker(scheme, call.setup.terms, call.workspace() + own.worker * bytes);
      for (Index group = own.begin; group < own.end; ++group) body(worker, groups[group]);
    });
  }

  static constexpr int all_workers = std::numeric_limits<int>::max();

  void multiply(const ProductCall& call, Input a, Input b, Output c) const override {
    for_each_group(
        call, Scheme::label, a, false, all_workers,
        [&](Worker& worker, ItemGroups::Group group) { worker.multiply(a, b, c, group); });
  }

  /// One thread does it all where the rows share their norm.
  void prepare(const ProductCall& call, Input matrix,
               PreparedMatrix<std::byte> prepared) const override {
    constexpr bool has_norm = !HasOwnPrimes<Scheme>;
    for_each_group(call, "karyon::polynomial::prepare_matrix", matrix, false,
                   has_norm ? 1 : all_workers, [&](Worker& worker, ItemGroups::Group group) {
                     const double norm = worker.prepare(
                         matrix, group, prepared.entries<typename Scheme::PreparedPoint>());
                     if (has_norm)
                       *prepared.norm() = larger(norm, group.first == 0 ? 0 : *prepared.norm());
                   });
  }

  void apply(const ProductCall& call, PreparedMatrix<const std::byte> prepared, Input x,
             Output y) const override {
    for_each_group(
        call, "karyon::polynomial::apply_matrix", x, true, all_workers,
        [&](Worker& worker, ItemGroups::Group group) { worker.apply(prepared, x, y, group); });
  }
};

template <class Scheme>
const Multiplication<typename Scheme::Word>& by_vectors(const ProductSetup& setup) {
  return with_lane_order<typename Scheme::Lanes>(
      setup.log_length + 1 - Scheme::fold,
      [](auto along) -> const Multiplication<typename Scheme::Word>& {
        return instance_of<ByVectors<Scheme, along()>>();
      });
}

}  // namespace

template <class Word>
const Multiplication<Word>& by_host_vectors(const ProductSetup& setup) {
  if (setup.basis) return by_vectors<ResidueScheme<Word, VectorLanes<lanes<std::uint32_t>>>>(setup);
  if (!setup.uses_own_prime())
    return by_vectors<LimbScheme<Word, VectorLanes<lanes<double>>>>(setup);
  return for_own_primes<Word, DomainBelow50Bits>(
      setup.own.arithmetic,
      [&]<class Domain>(std::type_identity<Domain>) -> const Multiplication<Word>& {
        return by_vectors<OwnPrimeScheme<Domain, Word, LanesOf<Domain>>>(setup);
      });
}

KARYON_INSTANTIATE(KARYON_WORDS, by_host_vectors)

}  // namespace karyon::detail::polynomial_kernels
