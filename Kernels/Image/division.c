#include "Image/histogram.h"

/* The first bin of the upper class, in the middle of any gap. */
static int otsu(bin_range of) {
  const moments all = moments_of(of);
  double count = 0, sum = 0, best = -1;
  int first = of.end, last = of.end;
  for (int bin = of.first; bin + 1 < of.end; bin++) {
    count += of.bins->count[bin];
    sum += of.bins->count[bin] * (bin - all.mean);
    const double between =
        count > 0 && count < all.count ? sum * sum / (count * (all.count - count)) : -2;
    first = between > best ? bin + 1 : first;
    last = between >= best ? bin + 1 : last;
    best = greater(best, between);
  }
  return (first + last) / 2;
}

/* The window of that width which holds the most samples. */
static moments peak_in(bin_range of, int width) {
  double sum = 0, best = -1;
  int end = of.end;
  for (int bin = of.first; bin < of.end; bin++) {
    sum += of.bins->count[bin] - (bin - width >= of.first ? of.bins->count[bin - width] : 0);
    end = sum > best ? bin + 1 : end;
    best = greater(best, sum);
  }
  return moments_of((bin_range){of.bins, (int)max64(end - width, of.first), end});
}

division divide_at(bin_range of, int bin) {
  division d = {.lower = {of.bins, of.first, bin}, .upper = {of.bins, bin, of.end}};
  d.below = moments_of(d.lower);
  d.above = moments_of(d.upper);
  d.distance = d.above.mean - d.below.mean;
  const int reach = (int)greater(d.distance / 8, 0);
  d.low_peak = peak_in(d.lower, 2 * reach + 1);
  d.high_peak = peak_in(d.upper, 2 * reach + 1);
  d.at = moments_of((bin_range){of.bins, bin - reach, bin + reach + 1});
  return d;
}

bool has_valley(const division *d) {
  const double peak = lesser(d->low_peak.count, d->high_peak.count);
  return d->at.count < 0.5 * peak && (d->at.count == 0 || peak - d->at.count > 4 * sqrt(peak));
}

/* Bone beside tissue or marrow has no peak of its own. */
bool is_distinct(const division *d) {
  return has_valley(d) || d->at.count < 0.25 * greater(d->low_peak.count, d->high_peak.count);
}

/* Otsu's method halves the noise of a class that is far larger than the other. The valley then lies
 * in one of the halves. */
division divide(bin_range of) {
  const division first = divide_at(of, otsu(of));
  for (int upward = 1; upward >= 0 && !is_distinct(&first); upward--) {
    division next = first;
    for (int tries = 0; tries < 3; tries++) {
      const bin_range half = upward ? next.upper : next.lower;
      if (moments_of(half).occupied < FEW_VALUES)
        break;
      next = divide_at(half, otsu(half));
      const division whole = divide_at(of, next.upper.first);
      if (has_valley(&whole) && lesser(whole.below.count, whole.above.count) >= 64)
        return whole;
    }
  }
  return first;
}
