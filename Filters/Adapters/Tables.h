// Boxes from the columns of a table, as readers of CSV files deliver them.
#ifndef Arete_Tables_h
#define Arete_Tables_h

#include "Inputs.h"
#include "arete/boxes.h"

class vtkTable;

namespace arete {

// Without names, takes the columns whose names differ only in "min" and "max". Blank rows meet
// nothing. Sets the warning, unless it has one, where a row may have been blank.
arete_boxes BoxesInColumns(Views &views, vtkTable *table, std::vector<std::string> minimum,
                           std::vector<std::string> maximum, std::string &warning);

// Sets the warning, unless it has one, if two tables name an axis differently.
void CompareAxes(const arete_boxes &first, const arete_boxes &other, std::string &warning);

} // namespace arete

#endif
