// A name that has no word for its call is an inverse in place.
#include "cholesky/workload.hpp"

namespace karyon::check {

template <class T>
WorkloadEntry cholesky_entry(Size size, const CholeskyShape& shape) {
  const std::array<std::string, 10> tasks{"",
                                          ",apart",
                                          ",factor",
                                          text(",solve=", shape.columns),
                                          ",logdet",
                                          ",chi2" + unless(1, "columns", shape.columns),
                                          text(",whiten=", shape.columns),
                                          text(",multiply=", shape.columns),
                                          ",update",
                                          ",downdate"};
  constexpr std::array storages{"", ",packed", ",ragged"};
  const std::string name =
      text("n=", shape.n, shape.layout == Layout::right ? ",aos" : word_for(shape.layout),
           ",batch=", shape.batch, std::is_same_v<PartOf<T>, float> ? ",float" : "",
           std::is_floating_point_v<T> ? "" : ",complex", tasks.at(static_cast<int>(shape.task)),
           shape.options.triangle == Triangle::upper ? ",upper" : "",
           shape.options.factored ? ",given" : "", storages.at(static_cast<int>(shape.stored)));
  return entry_of<CholeskyWorkload<T>>("cholesky", name, size, shape);
}

KARYON_INSTANTIATE(KARYON_REALS_AND_STD_COMPLEX, cholesky_entry)

}  // namespace karyon::check
