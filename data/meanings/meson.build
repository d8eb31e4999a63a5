# Compiled in, so that findings never depend on a file that could be missing.
meanings_resource = gnome.compile_resources('meanings-resource', 'meanings.gresource.xml',
                                            c_name: 'stk_meanings')
