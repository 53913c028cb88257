# Fills ${machines_folder} with the files from which StarPU and SimGrid learn each machine's devices
# and links. sirocco's and idgraf's are measurements that come with StarPU, and v100's are made here.

set(machines_folder ${PROJECT_BINARY_DIR}/share/machines)
foreach(machine sirocco idgraf)
  foreach(kind config latency bandwidth platform.v4.xml)
    file(COPY ${StarPU_PREFIX}/share/starpu/perfmodels/sampling/bus/${machine}.${kind}
         DESTINATION ${machines_folder}/bus)
  endforeach()
endforeach()

# MB/s each way, as measured by Di Dio Lavore et al. (CF 2025). No two links share anything.
set(host_speed 12000)
set(pairs_at_48000 0-3 0-6 1-2 1-7 2-3 4-5 4-7 5-6)
set(pairs_at_24000 0-1 0-2 1-3 2-4 3-5 4-6 5-7 6-7)
set(other_speed 8500)
set(latency_us 10)
set(gpus 0 1 2 3 4 5 6 7)
set(gpu_memory 17179869184)
set(cores 40)

function(find_speed from to)
  set(speed ${other_speed} PARENT_SCOPE)
  if(from STREQUAL RAM OR to STREQUAL RAM)
    set(speed ${host_speed} PARENT_SCOPE)
  endif()
  foreach(fast 48000 24000)
    if(${from}-${to} IN_LIST pairs_at_${fast} OR ${to}-${from} IN_LIST pairs_at_${fast})
      set(speed ${fast} PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

set(hosts "<host id='MAIN' speed='1f'/>\n<host id='RAM' speed='1f'/>\n")
math(EXPR last_core "${cores} - 1")
foreach(core RANGE ${last_core})
  string(APPEND hosts "<host id='CPU${core}' speed='2Gf'/>\n")
endforeach()
foreach(gpu IN LISTS gpus)
  string(APPEND hosts "<host id='CUDA${gpu}' speed='2Gf'><prop id='model' value='Tesla V100'/>"
         "<prop id='memsize' value='${gpu_memory}'/><prop id='memcpy_peer' value='1'/></host>\n")
endforeach()

# StarPU drops the last column and the last row of a short table, so each has one to spare.
foreach(from RAM ${gpus})
  foreach(to RAM ${gpus})
    if(from STREQUAL to)
      string(APPEND bandwidths "0\t")
      string(APPEND latencies "0\t")
      continue()
    endif()
    find_speed(${from} ${to})
    string(APPEND bandwidths "${speed}\t")
    string(APPEND latencies "${latency_us}\t")
    string(REGEX REPLACE "[0-9]" "CUDA\\0" ends "src='${from}' dst='${to}'")
    string(APPEND links "<link id='${from}-${to}' bandwidth='${speed}MBps' latency='${latency_us}us'/>\n")
    string(APPEND routes "<route ${ends} symmetrical='NO'><link_ctn id='${from}-${to}'/></route>\n")
  endforeach()
  string(APPEND bandwidths "nan\n")
  string(APPEND latencies "nan\n")
endforeach()

set(v100 ${machines_folder}/bus/v100)
list(LENGTH gpus gpu_count)
file(WRITE ${v100}.config "${cores} # CPUs\n${gpu_count} # CUDA devices\n")
file(WRITE ${v100}.bandwidth "${bandwidths}nan\n")
file(WRITE ${v100}.latency "${latencies}nan\n")
# The settings turn off SimGrid's model of TCP.
file(WRITE ${v100}.platform.v4.xml "<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM 'https://simgrid.org/simgrid.dtd'>
<platform version='4.1'>
<config>
<prop id='network/TCP-gamma' value='-1'/>
<prop id='network/latency-factor' value='1'/>
<prop id='network/bandwidth-factor' value='1'/>
<prop id='network/weight-S' value='0'/>
<prop id='network/crosstraffic' value='0'/>
</config>
<zone id='v100' routing='Full'>
${hosts}${links}${routes}</zone>
</platform>
")
