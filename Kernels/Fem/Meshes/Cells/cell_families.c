#include "Fem/Meshes/Cells/cell_families.h"

#define TETRAHEDRON_CORNERS "0 01 02 03,01 1 12 13,02 12 2 23,03 13 23 3,"

const cell_family cell_families[FAMILY_COUNT] = {
    [LINE] = {1, 2, {{{-1, 0, 0}}, {{1, 0, 0}}}, "0 1 01", "1 x xx", "", {""}},
    [TRIANGLE] = {2,
                  3,
                  {{{0, 0, 0}}, {{1, 0, 0}}, {{0, 1, 0}}},
                  "0 1 2 01 12 20",
                  "1 x y xx xy yy",
                  "0 1,1 2,2 0",
                  {"0 01 02,01 1 12,02 12 2,12 02 01"}},
    [QUADRILATERAL] = {2,
                       4,
                       {{{-1, -1, 0}}, {{1, -1, 0}}, {{1, 1, 0}}, {{-1, 1, 0}}},
                       "0 1 2 3 01 12 23 30 0123",
                       "1 x y xy xx yy xxy xyy xxyy",
                       "0 1,1 2,2 3,3 0",
                       {"0 01 0123 03,01 1 12 0123,03 0123 23 3,0123 12 2 23"}},
    [TETRAHEDRON] = {3,
                     4,
                     {{{0, 0, 0}}, {{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}},
                     "0 1 2 3 01 12 20 03 13 23",
                     "1 x y z xx yy zz xy yz xz",
                     "0 2 1,0 1 3,1 2 3,2 0 3",
                     {TETRAHEDRON_CORNERS "01 23 02 03,01 23 03 13,01 23 13 12,01 23 12 02",
                      TETRAHEDRON_CORNERS "02 13 03 01,02 13 23 03,02 13 12 23,02 13 01 12",
                      TETRAHEDRON_CORNERS "03 12 01 02,03 12 02 23,03 12 23 13,03 12 13 01"}},
    [HEXAHEDRON] = {3,
                    8,
                    {{{-1, -1, -1}},
                     {{1, -1, -1}},
                     {{1, 1, -1}},
                     {{-1, 1, -1}},
                     {{-1, -1, 1}},
                     {{1, -1, 1}},
                     {{1, 1, 1}},
                     {{-1, 1, 1}}},
                    "0 1 2 3 4 5 6 7 01 12 23 30 45 56 67 74 04 15 26 37 "
                    "0374 1265 0154 3267 0123 4567 01234567",
                    "1 x y z xy yz xz xyz xx yy zz xxy xxz xyy yyz xzz yzz xxyz xyyz xyzz "
                    "xxyy yyzz xxzz xxyyz xyyzz xxyzz xxyyzz",
                    "0 3 2 1,4 5 6 7,0 1 5 4,1 2 6 5,2 3 7 6,3 0 4 7",
                    {"0 01 0123 03 04 0154 01234567 0374,01 1 12 0123 0154 15 1265 01234567,"
                     "03 0123 23 3 0374 01234567 3267 37,0123 12 2 23 01234567 1265 26 3267,"
                     "04 0154 01234567 0374 4 45 4567 47,0154 15 1265 01234567 45 5 56 4567,"
                     "0374 01234567 3267 37 47 4567 67 7,01234567 1265 26 3267 4567 56 6 67"}},
    [WEDGE] = {3,
               6,
               {{{0, 0, -1}}, {{1, 0, -1}}, {{0, 1, -1}}, {{0, 0, 1}}, {{1, 0, 1}}, {{0, 1, 1}}},
               "0 1 2 3 4 5 01 12 20 34 45 53 03 14 25 0143 1254 2035",
               "1 x y z xz yz xx xy yy zz xxz xyz yyz xzz yzz xxzz xyzz yyzz",
               "0 2 1,3 4 5,0 1 4 3,1 2 5 4,2 0 3 5",
               {"0 01 02 03 0143 2035,01 1 12 0143 14 1254,02 12 2 2035 1254 25,"
                "12 02 01 1254 2035 0143,03 0143 2035 3 34 35,0143 14 1254 34 4 45,"
                "2035 1254 25 35 45 5,1254 2035 0143 45 35 34"}},
    [PYRAMID] = {3,
                 5,
                 {{{-1, -1, 0}}, {{1, -1, 0}}, {{1, 1, 0}}, {{-1, 1, 0}}, {{0, 0, 1}}},
                 "0 1 2 3 4 01 12 23 30 04 14 24 34",
                 "1 x y z xyw xx yy zz xy xz yz xxyw xyyw",
                 "0 3 2 1,0 1 4,1 2 4,2 3 4,3 0 4",
                 {"0 01 0123 03 04,01 1 12 0123 14,0123 12 2 23 24,03 0123 23 3 34,"
                  "04 14 24 34 4,04 34 24 14 0123,"
                  "01 04 14 0123,12 14 24 0123,23 24 34 0123,03 34 04 0123"}}};

const kind_description cell_kinds[KIND_COUNT] = {
    {LINE, 2, 3},          {LINE, 3, 21},          {TRIANGLE, 3, 5},       {TRIANGLE, 6, 22},
    {QUADRILATERAL, 4, 9}, {QUADRILATERAL, 9, 28}, {QUADRILATERAL, 8, 23}, {TETRAHEDRON, 4, 10},
    {TETRAHEDRON, 10, 24}, {HEXAHEDRON, 8, 12},    {HEXAHEDRON, 20, 25},   {HEXAHEDRON, 27, 29},
    {WEDGE, 6, 13},        {WEDGE, 15, 26},        {WEDGE, 18, 32},        {PYRAMID, 5, 14},
    {PYRAMID, 13, 27}};

cell_kind kind_with(family_name family, int node_count) {
  int kind = 0;
  while (kind < KIND_COUNT &&
         (cell_kinds[kind].family != family || cell_kinds[kind].node_count != node_count))
    kind++;
  return (cell_kind)kind;
}

unsigned next_corners(const char **text) {
  unsigned corners = 0;
  for (; **text >= '0'; ++*text)
    corners |= 1U << (**text - '0');
  *text += **text == ' ' || (**text == ',' && !corners);
  return corners;
}
