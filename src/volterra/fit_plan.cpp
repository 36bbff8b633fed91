#include "volterra/fit_plan.hpp"

#include "backend/has_device.hpp"
#include "core/copy.hpp"

namespace karyon::detail::volterra_kernels {

namespace {

/// Before time 0, a row has room for its longest shift, in whole lines of memory.
constexpr int row_lead = max_run_length;

template <class W>
int chunk_length_for(const Machine& machine, const FitTables& tables, Index outputs) {
  const Index bytes = machine.gpu ? 128 << 20 : 32 << 20;
  const Index most = smaller<Index>(bytes / (tables.run_count * Index{sizeof(W)}) - 2 * row_lead,
                                    machine.gpu ? 1 << 21 : 1 << 14);
  return static_cast<int>(equal_part(larger<Index>(outputs, 1), most));
}

}  // namespace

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
  const FitPass<T> pass(exec, tables(memory), record(memory), outputs);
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
FitPass<T>::FitPass(Executor exec, const FitTables& tables, const Record<T>& record,
                    OutputRange outputs)
    : exec_(exec),
      machine_(machine_of(exec)),
      tables_(tables),
      record_(record),
      outputs_(outputs),
      chunk_length_(chunk_length_for<W>(machine_, tables, outputs.size())),
      // An odd number of lines keeps the rows from sharing places in a cache.
      pitch_(row_lead + round_up(chunk_length_, fit_step) + 8),
      rows_(exec, "karyon::volterra::rows", outputs.size() > 0 ? tables.run_count * pitch_ : 0),
      products_(exec, "karyon::volterra::products",
                outputs.size() > 0
                    ? tables.column_count *
                          larger(tables.run_count * parts(tables.run_count, chunk_length_),
                                 parts(1, chunk_length_))
                    : 0) {}

template <class T>
Index FitPass<T>::parts(int leaders, int length) const {
  constexpr int min_part_length = 512;
  if (!machine_.gpu || length == 0) return smaller(length, 1);
  const int tiles =
      ceil_div(leaders, warp_leaders) *
      ceil_div(tables_.column_count, leaders == 1 ? residual_columns : warp_columns<W>);
  const int warps = machine_.gpu->multiprocessors * resident_product_warps;
  // One round of warps, or else so many that the last matters little.
  return std::clamp((tiles > warps / 16 ? 4 : 1) * warps / tiles, 1,
                    ceil_div(length, min_part_length));
}

template <class T>
auto FitPass<T>::products(int leaders, int length) const -> Products<W> {
  return contiguous_like(
      products_.data(),
      Products<W>{nullptr, {parts(leaders, length), leaders, tables_.column_count}, {}});
}

template <class T>
template <class Visit>
void FitPass<T>::for_each_chunk(FitScale scale, const Visit& visit) const {
  const bool planar = !machine_.gpu;
  for (Index first = outputs_.begin; first < outputs_.end; first += chunk_length_) {
    Chunk<W> chunk{tables_, reinterpret_cast<double*>(rows_.data()), pitch_,
                   static_cast<int>(smaller<Index>(outputs_.end - first, chunk_length_)), planar};
    chunk.origin = chunk.at(0, row_lead);
    const ChunkSource<T> source{record_, first, std::ldexp(1.0, -scale.x),
                                std::ldexp(1.0, -scale.y)};
    if (planar) write_rows_on_host(exec_, source, chunk);
    if constexpr (has_device) {
      if (!planar) write_rows_on_device(exec_, source, chunk);
    }
    visit(chunk);
  }
}

template <class T>
void FitPass<T>::add_to(const Strided<W, 2>& gram, FitScale scale) const {
  for_each_chunk(scale, [&](const Chunk<W>& chunk) {
    const Products<W> sums = products(tables_.run_count, chunk.core_length());
    if (sums.size() > 0 && !machine_.gpu) multiply_leaders_on_host(exec_, chunk, sums);
    if constexpr (has_device) {
      if (sums.size() > 0 && machine_.gpu) multiply_leaders_on_device(exec_, chunk, sums);
    }
    add_to_gram(exec_, chunk, sums, gram);
  });
}

template <class T>
void FitPass<T>::correlate_residual(const W* model, FitScale scale, W* sums) const {
  for_each_chunk(scale, [&](const Chunk<W>& chunk) {
    const Products<W> own = products(1, chunk.length);
    if (!machine_.gpu) multiply_residual_on_host(exec_, chunk, model, own);
    if constexpr (has_device) {
      if (machine_.gpu) multiply_residual_on_device(exec_, chunk, model, own);
    }
    add_residual_parts(exec_, own, sums);
  });
}

KARYON_INSTANTIATE_STRUCT(KARYON_REALS_AND_COMPLEX, FitSetup)
KARYON_INSTANTIATE_STRUCT(KARYON_REALS_AND_COMPLEX, FitPass)

}  // namespace karyon::detail::volterra_kernels
