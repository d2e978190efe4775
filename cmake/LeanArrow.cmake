# conda-forge's Arrow links the SDKs of three clouds and of OpenTelemetry. planlint reads only local files, and
# loading those libraries takes longer than a small join. So planlint-data first loads a stand-in, which answers
# to their names and traps in each function that Arrow takes from them.
set(PLANLINT_UNUSED_LIBRARIES "lib(aws-|azure-|google_cloud_|opentelemetry_)")
set(PLANLINT_STAND_IN_FOLDER ${PROJECT_BINARY_DIR}/stand-in)

# Gives the stand-in's path in `result`, or nothing if this Arrow does not start with it.
function(planlint_make_stand_in arrow result)
  set(folder ${PLANLINT_STAND_IN_FOLDER})
  execute_process(COMMAND ${CMAKE_OBJDUMP} --private-headers --dynamic-syms ${arrow} OUTPUT_VARIABLE listing)
  string(REGEX MATCHALL "NEEDED +${PLANLINT_UNUSED_LIBRARIES}[^\n]*" names "${listing}")
  string(REGEX MATCHALL "\\*UND\\*[^\n]* _Z[A-Z]*(3Aws|5Azure|6google5cloud|13opentelemetry)[^\n]*" symbols "${listing}")
  list(TRANSFORM names REPLACE ".* " "")
  list(TRANSFORM symbols REPLACE ".* (.*)" "TRAP(\\1)\n")

  file(REMOVE_RECURSE ${folder})
  file(WRITE ${folder}.cpp "#define TRAP(name) extern \"C\" void name() { __builtin_trap(); }\n" ${symbols})
  file(MAKE_DIRECTORY ${folder})
  set(compile ${CMAKE_CXX_COMPILER} -shared -fPIC -nostdlib)
  execute_process(COMMAND ${compile} ${folder}.cpp -o ${folder}/libplanlint_traps.so COMMAND_ERROR_IS_FATAL ANY)
  # The loader takes links to one file for one library, and does not look again for a name that it knows.
  foreach(name ${names})
    file(CREATE_LINK libplanlint_traps.so ${folder}/${name} SYMBOLIC)
  endforeach()
  list(TRANSFORM names PREPEND -l:)
  set(stand_in ${folder}/libplanlint_stand_in.so)
  execute_process(COMMAND ${compile} -L${folder} -Wl,--no-as-needed -lplanlint_traps ${names} -Wl,-rpath,$ORIGIN
                          -Wl,-soname,libplanlint_stand_in.so -o ${stand_in} COMMAND_ERROR_IS_FATAL ANY)

  cmake_path(GET arrow PARENT_PATH arrow_folder)
  execute_process(COMMAND ${CMAKE_COMMAND} -E env LD_LIBRARY_PATH=${folder}:${arrow_folder}
                          LD_PRELOAD=libplanlint_stand_in.so:libarrow.so true RESULT_VARIABLE failed)
  if(failed)
    message(WARNING "This Arrow needs its cloud libraries to start, so planlint-data will start more slowly")
    file(REMOVE_RECURSE ${folder})
    set(stand_in "")
  endif()
  set(${result} ${stand_in} PARENT_SCOPE)
endfunction()
