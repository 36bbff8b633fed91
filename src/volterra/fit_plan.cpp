#include "volterra/fit_plan.hpp"

#include "backend/has_device.hpp"
#include "core/copy.hpp"

namespace karyon::detail::volterra_kernels {

template <class T>
FitSetup<T>::FitSetup(const Checks& check, const FitModel<T>& model, bool takes_blocks)
    : layout(fit_layout_of(check, model)),
      options(model.options),
      runs(reserve<Run>(std::ssize(layout.runs))),
      columns(reserve<FitColumn>(std::ssize(layout.columns))),
      gram(reserve<W>(columns.count * round_up(columns.count, 4))),
      past_x(reserve<T>(takes_blocks ? held_outputs() + layout.lags.end - 1 : 0)),
      past_y(reserve<T>(takes_blocks ? held_outputs() : 0)) {
  if (const auto* series = std::get_if<VolterraTerms<T>>(&model.terms)) kernels = *series;
}

template <class T>
Record<T> FitSetup<T>::record(std::byte* memory, const FitSignals<T>& block) const {
  const auto stream = [&](const Strided<const T, 1>& samples, MemoryPart<T> past) {
    return Signals<T>{{samples.data, {1, samples.extent[0]}, {0, samples.stride[0]}},
                      {nullptr, {1, 0}, {}},
                      {past.in(memory), {1, past.count}, {0, 1}},
                      0};
  };
  return {stream(block.x, past_x), stream(block.y, past_y)};
}

template <class T>
void FitSetup<T>::initialise(Executor exec, std::byte* memory) const {
  const char* const label = "karyon::volterra::write_table";
  send_elements<Run>(exec, label, layout.runs, runs.in(memory));
  send_elements<FitColumn>(exec, label, layout.columns, columns.in(memory));
  forget(exec, gram.span_in(memory));
  forget_record(exec, memory);
}

template <class T>
Index FitSetup<T>::add_tail(Executor exec, std::byte* memory, const FitProgress& progress,
                            W* sums) const {
  const OutputRange outputs = tail(progress.record_samples);
  const FitPass<T> pass(exec, *this, memory, {}, outputs);
  if (const Strided<W, 1> own{gram.in(memory), {gram.count}, {1}}; sums != own.data)
    copy_elements(exec, "karyon::volterra::copy_sums", own, contiguous_like(sums, own));
  pass.add_to(gram_at(sums), progress.scale);
  return progress.outputs + outputs.size();
}

template <class T>
void FitSetup<T>::forget_record(Executor exec, std::byte* memory) const {
  if (past_x.count > 0) forget(exec, past_x.span_in(memory));
  if (past_y.count > 0) forget(exec, past_y.span_in(memory));
}

template <class T>
FitPass<T>::FitPass(Executor exec, const FitSetup<T>& setup, std::byte* memory,
                    const FitSignals<T>& block, OutputRange outputs)
    : exec_(exec),
      machine_(machine_of(exec)),
      tables_(setup.tables(memory)),
      record_(setup.record(memory, block)),
      outputs_(outputs),
      of_leaders_(choose_patches<W>(machine_, setup.layout, Leaders::all, outputs.size())),
      of_residual_(choose_patches<W>(machine_, setup.layout, Leaders::residual, outputs.size())),
      rows_size_(machine_.gpu || outputs.size() == 0
                     ? 0
                     : machine_.threads *
                           fit_workspace_size<T>(larger(of_leaders_.rows, of_residual_.rows))),
      rows_(exec, "karyon::volterra::rows", rows_size_),
      ends_(exec, "karyon::volterra::row_ends",
            Index{3} * tables_.run_count * tables_.longest_shift),
      products_(exec, "karyon::volterra::products",
                Index{tables_.column_count} *
                    larger(tables_.run_count * of_leaders_.parts, of_residual_.parts)) {}

template <class T>
template <class Visit>
void FitPass<T>::for_each_chunk(FitScale scale, const W* weights, const Visit& visit) const {
  if (outputs_.size() == 0) return;
  const Patches& patches = weights == nullptr ? of_leaders_ : of_residual_;
  const int leaders = weights == nullptr ? tables_.run_count : 1;
  const Products<W> products = contiguous_like(
      products_.data(), Products<W>{nullptr, {patches.parts, leaders, tables_.column_count}, {}});
  const Index length = equal_part(outputs_.size(), patches.chunk_length);
  for (Index first = outputs_.begin; first < outputs_.end; first += length) {
    const Chunk<T> chunk{tables_,
                         record_,
                         first,
                         static_cast<int>(smaller(outputs_.end - first, length)),
                         std::ldexp(1.0, -scale.x),
                         std::ldexp(1.0, -scale.y)};
    if (!machine_.gpu)
      multiply_on_host(exec_, chunk, patches, weights, products,
                       std::span(rows_.data(), rows_size_));
    if constexpr (has_device) {
      if (machine_.gpu) multiply_on_device(exec_, chunk, patches, weights, products);
    }
    visit(chunk, products);
  }
}

template <class T>
void FitPass<T>::add_to(const Strided<W, 2>& gram, FitScale scale) const {
  for_each_chunk(scale, nullptr, [&](const Chunk<T>& chunk, const Products<W>& products) {
    const RowEnds<W> ends{ends_.data(), chunk.longest_shift, chunk.core_length(), chunk.length};
    write_row_ends(exec_, chunk, ends);
    add_to_gram(exec_, tables_, ends, products, gram);
  });
}

template <class T>
void FitPass<T>::correlate_residual(const W* weights, FitScale scale, W* sums) const {
  for_each_chunk(scale, weights, [&](const Chunk<T>& /*chunk*/, const Products<W>& products) {
    add_residual_parts(exec_, products, sums);
  });
}

KARYON_INSTANTIATE_STRUCT(KARYON_REALS_AND_COMPLEX, FitSetup)
KARYON_INSTANTIATE_STRUCT(KARYON_REALS_AND_COMPLEX, FitPass)

}  // namespace karyon::detail::volterra_kernels
