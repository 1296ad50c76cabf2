"""The max-ent method of Hanel, Corominas-Murtra and Thurner, beside the exact Pólya urn.

New J. Phys. 19 (2017) 033008. Numbers in brackets, such as (23), are that paper's equations.
"""
