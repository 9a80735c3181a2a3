/* Otsu's threshold (1979) has the greatest variance between the two classes, w0 w1 (m1 - m0)^2. It
 * is applied again to the upper class for as long as that holds two materials. A material has a
 * peak in the histogram and is flat in space, which the blurred edge between two is not. */
#include "Image/threshold.h"
#include "Image/histogram.h"
#include "Ranks/team.h"

#include <float.h>

enum { MOST_CLASSES = 6, FEWEST_BINS = 128, FEW_VALUES = 16, LARGEST_SPARSE_LABEL = 32 };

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

typedef struct division {
  bin_range lower, upper;
  moments below, above;            /* of the two classes */
  moments low_peak, high_peak, at; /* of a window in each, and around the threshold */
  double distance;                 /* between the means, in bins */
} division;

static division divide_at(bin_range of, int bin) {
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

/* Deeper than chance would make it. */
static bool has_valley(const division *d) {
  const double peak = lesser(d->low_peak.count, d->high_peak.count);
  return d->at.count < 0.5 * peak && (d->at.count == 0 || peak - d->at.count > 4 * sqrt(peak));
}

/* Bone beside tissue or marrow has no peak of its own. */
static bool is_distinct(const division *d) {
  return has_valley(d) || d->at.count < 0.25 * greater(d->low_peak.count, d->high_peak.count);
}

/* Otsu's method halves the noise of a class that is far larger than the other. The valley then lies
 * in one of the halves. */
static division divide(bin_range of) {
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

static int quantile(bin_range of, double count) {
  int bin = of.first;
  while (bin + 1 < of.end && (count -= of.bins->count[bin]) > 0)
    bin++;
  return bin;
}

/* A small object in noise makes no valley, but a tail that is too heavy for noise, and whose
 * samples lie beside one another. Returns the first bin of the upper class, or 0. */
static int edge_of_faint_object(bin_range of) {
  const double count = moments_of(of).count;
  const int centre = quantile(of, count / 2);
  const double sigma = (quantile(of, 0.84 * count) - quantile(of, 0.16 * count) + 1) / 2.0;
  const moments flank = moments_of((bin_range){of.bins, centre + 1, centre + 1 + (int)(2 * sigma)});
  if (flank.rise <= 0.1 * (flank.mean - centre)) /* a smooth field */
    return 0;
  const int reach = (int)ceil(4 * sigma);
  const moments above = moments_of((bin_range){of.bins, centre + reach, of.end}),
                below = moments_of((bin_range){of.bins, of.first, centre - reach + 1}),
                *tail = above.count >= below.count ? &above : &below;
  const double height = tail->mean - centre;
  if (tail->count < 32 + 1e-4 * count || tail->probed < 8 || tail->rise / height > 0.7)
    return 0;
  /* Halfway, or as far out as it takes for the object to outnumber the noise by ten to one. */
  int away = (int)(fabs(height) / 2);
  for (; away < reach; away++) {
    const bin_range beyond = height > 0 ? (bin_range){of.bins, centre + away, of.end}
                                        : (bin_range){of.bins, of.first, centre - away};
    if (moments_of(beyond).count > 5 * count * erfc(away / sigma / sqrt(2)))
      break;
  }
  return centre + (height > 0 ? away : -away);
}

static bool is_flat(const moments *window, const division *d) {
  return window->slope < 0.25 * d->distance;
}

/* A smooth field can have a wide background too, but it crosses the threshold slowly. */
static bool parts_regions(const division *d) {
  return is_distinct(d) &&
         is_flat(d->low_peak.count > d->high_peak.count ? &d->low_peak : &d->high_peak, d) &&
         (has_valley(d) || d->at.slope > 0.1 * d->distance);
}

/* Whether the lower class is a material between the background and a denser one. */
static bool has_middle_class(const division *d, double distance_below) {
  return d->at.count < 0.25 * d->low_peak.count && is_flat(&d->low_peak, d) &&
         d->above.count > 1e-3 * d->below.count &&
         (d->distance * d->lower.bins->width > 0.5 * distance_below ||
          (has_valley(d) && is_flat(&d->high_peak, d)));
}

typedef struct classes {
  int count;        /* 1 where the threshold parts nothing distinct */
  double threshold; /* below the densest */
  double distance;  /* between the means of the last two */
  bool of_regions;
} classes;

typedef struct search {
  context *ctx;
  const arete_image *image;
} search;

static classes find_classes(const search *self, bin_range of, double distance_below, int depth);

/* A stray sample or a fill value can squeeze all the rest into a few bins. */
static classes find_classes_in(const search *self, bin_range of, const moments *m,
                               double distance_below, int depth) {
  const histogram *h = of.bins;
  if (depth >= MOST_CLASSES || !(m->least < m->most))
    return (classes){.count = 1};
  if (m->most - m->least >= FEWEST_BINS * h->width || (h->whole_numbers && h->width <= 1))
    return find_classes(self, of, distance_below, depth);
  histogram *finer = make_histogram(self->ctx, self->image, m->least, m->most);
  const classes found =
      finer ? find_classes(self, (bin_range){finer, 0, BINS}, distance_below, depth) : (classes){0};
  release(self->ctx, finer);
  return found;
}

/* Hot voxels, or the metal in a CT, are no class of their own. */
static bool is_outlier(const division *d, const classes *rest, double distance_below) {
  const double count = d->above.count, others = d->below.count;
  return rest->count >= 2 && rest->of_regions &&
         d->distance * d->lower.bins->width > 2 * rest->distance &&
         (count <= 8 || (rest->count + (distance_below > 0) >= 3 && count < 0.02 * others) ||
          (count < 1e-3 * others &&
           d->above.least - d->below.most > d->below.most - d->below.least));
}

static double threshold_of(const division *d) {
  return greater(d->below.most / 2 + d->above.least / 2, nextafter(d->below.most, INFINITY));
}

/* `distance_below` is that to the class below this part, or 0 if it begins with the background. */
static classes find_classes(const search *self, bin_range of, double distance_below, int depth) {
  const division d = divide(of);
  if (d.above.count < 0.02 * d.below.count) {
    const classes rest = find_classes_in(self, d.lower, &d.below, distance_below, depth + 1);
    if (is_outlier(&d, &rest, distance_below))
      return rest;
  }
  const classes own = {
      .count = 1 + (distance_below > 0 ? has_middle_class(&d, distance_below) : is_distinct(&d)),
      .threshold = threshold_of(&d),
      .distance = d.distance * of.bins->width,
      .of_regions = parts_regions(&d)};
  if (own.count == 1)
    return own;
  /* A fill value lies far off, and says nothing of the distance between materials. */
  const bool fill = d.above.least - d.below.most > 2 * (d.above.most - d.above.least);
  classes denser = find_classes_in(self, d.upper, &d.above, fill ? 0 : own.distance, depth + 1);
  if (denser.count < 2 || (fill && !denser.of_regions))
    return own;
  denser.count++;
  denser.of_regions |= own.of_regions;
  return denser;
}

static bool is_piecewise_constant(const histogram *h, const moments *all) {
  return h->sloping <= 0.25 * all->probed;
}

/* Larger numbers must be a numbering, without many gaps. */
static bool are_labels(const histogram *h, const moments *all) {
  if (!h->whole_numbers || all->least < 0)
    return false;
  return all->most <= 4 ||
         (is_piecewise_constant(h, all) &&
          (all->most <= LARGEST_SPARSE_LABEL ||
           (h->sloping <= 0.02 * (all->probed - h->probed[0]) && 2 * all->occupied > all->most)));
}

/* Whether those pairs differ by that share of what any two samples do, along every axis. */
static bool are_unlike(const histogram *h, const moments *all, bool far, double share) {
  bool unlike = all->count >= 64;
  for (int axis = 0; axis < 3; axis++) {
    const double pairs = h->pairs[far][axis];
    unlike &=
        h->squares[far][axis] >= share * (1 - 4 / sqrt(1 + pairs)) * 2 * all->variance * pairs;
  }
  return unlike;
}

/* Neighbours are unrelated, and no two classes explain the variance. */
static bool is_white_noise(const histogram *h, const moments *all) {
  const division d = divide((bin_range){h, 0, BINS});
  return are_unlike(h, all, false, 0.95) &&
         !(has_valley(&d) && d.distance > 4 * sqrt(d.below.variance)) &&
         d.below.count * d.above.count * d.distance * d.distance <
             0.8 * all->count * all->count * all->variance;
}

/* The noise of a reconstruction has a grain of a sample or two. */
static bool is_grain(const histogram *h, const moments *all) {
  return all->count >= 1000 && are_unlike(h, all, false, 0.2) && are_unlike(h, all, true, 0.95);
}

static arete_threshold choose_from(const search *self, const histogram *h) {
  const bin_range whole = {h, 0, BINS};
  const moments all = moments_of(whole);
  if (!(all.least < all.most))
    return (arete_threshold){all.count > 0 ? all.least : 0, false};
  if (are_labels(h, &all))
    return (arete_threshold){0.5, is_piecewise_constant(h, &all)};
  const classes found = is_white_noise(h, &all) ? (classes){.count = 1, .threshold = all.least}
                                                : find_classes(self, whole, 0, 0);
  const int edge = found.count == 1 ? edge_of_faint_object(whole) : 0;
  if (edge > 0) {
    const division faint = divide_at(whole, edge);
    return (arete_threshold){threshold_of(&faint), true};
  }
  if (found.count == 1 && is_grain(h, &all))
    return (arete_threshold){all.least, false};
  return (arete_threshold){found.threshold, found.count > 1 && found.of_regions};
}

bool choose_threshold(context *ctx, const arete_image *image, double lowest, double highest,
                      arete_threshold *result) {
  histogram *h = make_histogram(ctx, image, greater(lowest, -DBL_MAX), lesser(highest, DBL_MAX));
  if (h)
    *result = choose_from(&(search){ctx, image}, h);
  release(ctx, h);
  return !failed(ctx);
}

bool choose_threshold_of_moduli(context *ctx, const arete_image *image, arete_threshold *result) {
  histogram *h = make_histogram(ctx, image, DBL_MIN, DBL_MAX);
  if (!h)
    return false;
  const moments positive = moments_of((bin_range){h, 0, BINS});
  release(ctx, h);
  *result = (arete_threshold){positive.least, true};
  return (positive.occupied > 0 && positive.occupied <= FEW_VALUES) ||
         choose_threshold(ctx, image, -INFINITY, INFINITY, result);
}

arete_code arete_choose_threshold(const arete_image *image, const arete_execution *execution,
                                  arete_threshold *result, arete_status *status) {
  context ctx;
  *result = (arete_threshold){0};
  context_begin(&ctx, execution, status);
  join_ranks(&ctx);
  if (!failed(&ctx) && check_image(&ctx, image) &&
      choose_threshold(&ctx, image, -INFINITY, INFINITY, result))
    conclude(&ctx);
  return context_end(&ctx);
}
