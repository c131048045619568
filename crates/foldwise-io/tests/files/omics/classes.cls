3 2 1
# tumor normal
0 1 0
