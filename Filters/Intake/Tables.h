// Boxes from the columns of a table, as readers of CSV files deliver them.
#ifndef Arete_Tables_h
#define Arete_Tables_h

#include "Common/Views.h"
#include "arete/boxes.h"

#include <string>

class vtkTable;

namespace arete {

// What went wrong when ParaView read a text file into this table, and the remedy; else nothing.
std::string HowMisread(vtkTable *table);
// As the sources Text and Annotate Time make.
bool IsCaption(vtkTable *table);

// Without names, takes the columns whose names differ only in "min" and "max". Blank rows meet
// nothing. Sets the warning, unless it has one, where a row may have been blank.
arete_boxes BoxesInColumns(Views &views, vtkTable *table, const std::vector<std::string> &minimum,
                           const std::vector<std::string> &maximum, std::string &warning);

// Sets the warning, unless it has one, if two tables name an axis differently.
void CompareAxes(const arete_boxes &first, const arete_boxes &other, std::string &warning);

} // namespace arete

#endif
