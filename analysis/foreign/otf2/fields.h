/* Turns the lists of types in records.def into parameters, and into arguments of the same names. */
#ifndef MPITARE_ANALYSIS_FOREIGN_OTF2_FIELDS_H
#define MPITARE_ANALYSIS_FOREIGN_OTF2_FIELDS_H

/* NOLINTBEGIN(bugprone-macro-parentheses): these are types */
#define PARAMETERS_0(nothing)
#define PARAMETERS_1(type) , type field1
#define PARAMETERS_2(type, ...) , type field2 PARAMETERS_1(__VA_ARGS__)
#define PARAMETERS_3(type, ...) , type field3 PARAMETERS_2(__VA_ARGS__)
#define PARAMETERS_4(type, ...) , type field4 PARAMETERS_3(__VA_ARGS__)
#define PARAMETERS_5(type, ...) , type field5 PARAMETERS_4(__VA_ARGS__)
#define PARAMETERS_6(type, ...) , type field6 PARAMETERS_5(__VA_ARGS__)
#define PARAMETERS_7(type, ...) , type field7 PARAMETERS_6(__VA_ARGS__)
#define PARAMETERS_8(type, ...) , type field8 PARAMETERS_7(__VA_ARGS__)
#define PARAMETERS_9(type, ...) , type field9 PARAMETERS_8(__VA_ARGS__)
#define PARAMETERS_10(type, ...) , type field10 PARAMETERS_9(__VA_ARGS__)
/* NOLINTEND(bugprone-macro-parentheses) */

#define ARGUMENTS_0
#define ARGUMENTS_1 , field1 ARGUMENTS_0
#define ARGUMENTS_2 , field2 ARGUMENTS_1
#define ARGUMENTS_3 , field3 ARGUMENTS_2
#define ARGUMENTS_4 , field4 ARGUMENTS_3
#define ARGUMENTS_5 , field5 ARGUMENTS_4
#define ARGUMENTS_6 , field6 ARGUMENTS_5
#define ARGUMENTS_7 , field7 ARGUMENTS_6
#define ARGUMENTS_8 , field8 ARGUMENTS_7
#define ARGUMENTS_9 , field9 ARGUMENTS_8
#define ARGUMENTS_10 , field10 ARGUMENTS_9

#endif
